/** A failed check need not make an exception that its handler drops; one that is used must be whole. */
public class DroppedExceptions {
    static final Object[] ITEMS = {null, "text", 1};
    static final int[] NUMBERS = {4, 0};
    static int cleanups;

    static synchronized int inner(int i) {
        return ((String) ITEMS[i % 4]).length() / NUMBERS[i / 4 % 2];
    }

    static int dropped(int i) {
        int stage = 100;
        try {
            stage += i;
            return inner(i);
        } catch (IllegalStateException | ArithmeticException unused) {
            return stage + 1;
        } catch (IndexOutOfBoundsException unused) {
            return stage + 2;
        } catch (RuntimeException unused) {
            return stage + 3;
        }
    }

    static String used(int i) {
        try {
            try {
                return "" + inner(i);
            } finally {
                cleanups++;
            }
        } catch (NullPointerException unused) {
            return "null";
        } catch (RuntimeException failure) {
            return failure.getClass().getSimpleName() + " in " + failure.getStackTrace()[0].getMethodName();
        }
    }

    public static void main(String[] arguments) {
        String[] first = new String[8];
        for (int round = 0; round < 4000; round++) {
            int i = round % 8;
            String now = dropped(i) + " " + used(i);
            assert first[i] == null || first[i].equals(now) : now;
            first[i] = now;
        }
        System.out.println(String.join("\n", first[0], first[1], first[2], first[3], first[5]));
        // expect: 103 null
        // expect: 1 1
        // expect: 105 ClassCastException in inner
        // expect: 105 ArrayIndexOutOfBoundsException in inner
        // expect: 106 ArithmeticException in inner
        System.out.println(cleanups + " " + Thread.holdsLock(DroppedExceptions.class)); // expect: 4000 false
    }
}
