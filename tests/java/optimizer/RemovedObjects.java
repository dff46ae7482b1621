import java.util.function.IntUnaryOperator;

/** Objects and locks that the optimizer removed are there again when a frame is deoptimized or an object escapes. */
public class RemovedObjects {
    static final int ROUNDS = 3000;
    static Object escaped;

    static class Box {
        int value;
        Box other;

        synchronized int checked(int i) {
            if (i == ROUNDS) return Thread.holdsLock(this) ? value : -1;
            return value;
        }

        synchronized int failing(int i) {
            return value + mayThrow(i);
        }
    }

    static int mayThrow(int i) {
        if (i % 1000 == 0) throw new IllegalStateException();
        return 1;
    }

    static int cycle(int i) {
        Box first = new Box();
        first.other = new Box();
        first.other.other = first;
        first.other.value = i;
        if (i % 100 == 0) escaped = first.other;
        return i == ROUNDS && (first.other != escaped || first.other.other != first) ? -1 : first.other.value;
    }

    static int lockedTwice(int i) {
        Box box = new Box();
        box.value = i;
        int result;
        synchronized (box) {
            result = box.checked(i);
        }
        return i == ROUNDS && Thread.holdsLock(box) ? -1 : result;
    }

    static synchronized int throwsPastOwnLock(int i) {
        try {
            return new Box().failing(i);
        } catch (IllegalStateException e) {
            return Thread.holdsLock(RemovedObjects.class) ? i : -1;
        }
    }

    static int boxIdentity(int i) {
        Integer small = i & 63;
        Integer same = i & 63;
        Integer large = i + 1000;
        Integer equal = i + 1000;
        if (i == ROUNDS) escaped = small;
        return small == same && large != equal && (i < ROUNDS || escaped == Integer.valueOf(i & 63)) ? i : -1;
    }

    static int swappedInLoop(int i) {
        Box left = new Box();
        Box right = new Box();
        for (int step = 0; step < i % 20 * 2 + 20; step++) {
            Box next = new Box();
            next.value = left.value + 1;
            left = right;
            right = next;
            if (i == ROUNDS && step == 7) escaped = left;
        }
        return left.value * 100 + right.value;
    }

    static int last(IntUnaryOperator test) {
        for (int i = 1; i < ROUNDS; i++) {
            if (test.applyAsInt(i) < 0) return -i;
        }
        return test.applyAsInt(ROUNDS);
    }

    public static void main(String[] args) {
        System.out.println(last(RemovedObjects::cycle)); // expect: 3000
        System.out.println(last(RemovedObjects::lockedTwice)); // expect: 3000
        System.out.println(last(RemovedObjects::throwsPastOwnLock)); // expect: 3000
        System.out.println(last(RemovedObjects::boxIdentity)); // expect: 3000
        System.out.println(last(RemovedObjects::swappedInLoop)); // expect: 1010
    }
}
