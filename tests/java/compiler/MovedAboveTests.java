// flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,MovedAboveTests::pause

/** What was known of a value below a test does not hold once the value has been moved above the test. */
public class MovedAboveTests {
    record Link(Link next, int number) {}

    static class Stranger {
        int first = -2;
        int second = -2;
    }

    static final int[] TABLE = new int[16];

    /** Keeps a loop from being split by its invariant tests. */
    static void pause() {}

    static int valueOrZero(int[] wanted, int value) {
        return wanted[0] != 0 ? value : 0;
    }

    static int signAfterLoop(int value) {
        int[] wanted = {1};
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            pause();
            if (value >= 0) {
                sum += valueOrZero(wanted, value) >> 4;
            }
        }
        return value >> 4 < 0 ? -1 : sum;
    }

    static int signAfterChoice(int value) {
        int[] wanted = {1};
        pause();
        int part = 0;
        if (value >= 0) {
            part = valueOrZero(wanted, value) >> 4;
        }
        pause();
        return value >> 4 < 0 ? -1 : part;
    }

    static int quotientInLoop(int divisor) {
        int[] wanted = {1};
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            pause();
            if (divisor >= 0 && divisor < TABLE.length) {
                sum += 100 / (valueOrZero(wanted, divisor) + 1);
            }
        }
        return sum;
    }

    static void store(Object[] array, int index, Object value) {
        array[index] = value;
    }

    static void storeIfArray(Object target, Object value) {
        for (int i = 0; i < 20; i++) {
            pause();
            if (target instanceof Object[] array) {
                store(array, i, value);
            }
        }
    }

    static Link orElse(boolean takesFirst, Link first, Link second) {
        return takesFirst ? first : second;
    }

    static int followIfLink(Object object, Link other, boolean takesObject) {
        int sum = 0;
        for (int i = 0; i < 20; i++) {
            pause();
            if (object instanceof Link link) {
                sum += orElse(takesObject, link, other).next.number;
            }
        }
        return sum;
    }

    public static void main(String[] arguments) {
        Link link = new Link(new Link(null, 1), 0);
        Object[] targets = {new String[20], new Object[20], new CharSequence[20], "no array"};
        Object[] objects = {link, link, link, new Stranger()};
        for (int round = 0; round < 2000; round++) {
            store((Object[]) targets[round % 3], 0, "value");
        }
        int[] sums = new int[4];
        for (int round = 0; round < 2000; round++) {
            valueOrZero(new int[] {round % 2}, round);
            sums[0] += signAfterLoop(round % 4 == 3 ? -32 : 32);
            sums[1] += signAfterChoice(round % 2 == 1 ? -32 : 32);
            sums[2] += quotientInLoop(round % 4 == 3 ? -1 : 9);
            storeIfArray(targets[round % 4], "value");
            sums[3] += followIfLink(objects[round % 4], link, round % 3 != 0);
        }
        System.out.println(java.util.Arrays.toString(sums)); // expect: [59500, 1000, 300000, 30000]
    }
}
