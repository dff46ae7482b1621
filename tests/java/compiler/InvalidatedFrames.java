// flags: -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI
// skip: portable

/** A frame whose code is invalidated under it goes on with its locals, operands and locks. */
public class InvalidatedFrames {
    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        @Override
        int sides() {
            return 4;
        }
    }

    static class Subject {
        static synchronized String busy(long big, double real, Object lock, Runnable disturbance) {
            int[] fresh = {1, 2};
            synchronized (lock) {
                long sum = big + (fresh[0] + disturb(disturbance) + (long) real);
                return sum + " " + fresh[1] + " " + Thread.holdsLock(lock) + " " + Thread.holdsLock(Subject.class);
            }
        }

        static int disturb(Runnable disturbance) {
            disturbance.run();
            return 10;
        }

        static int before(Shape[] holder, Runnable change) {
            int first = holder[0].sides();
            change.run();
            return first * 10 + holder[0].sides();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Object lock = new Object();
        Runnable[] disturbances = {Levels.BOX::deoptimizeAll, () -> Levels.BOX.deoptimizeFrames(true), Levels.BOX::fullGC};
        for (Runnable disturbance : disturbances) {
            System.out.println(Levels.agree(Subject.class, () -> Subject.busy(1L << 40, 2.5, lock, disturbance)));
        }
        // expect: 1099511627789 2 true true
        // expect: 1099511627789 2 true true
        // expect: 1099511627789 2 true true
        System.out.println(Thread.holdsLock(lock)); // expect: false

        Shape[] holder = {new Shape()};
        System.out.println(Levels.agree(Subject.class, () -> Subject.before(holder, () -> {}))); // expect: 33
        System.out.println(Subject.before(holder, () -> holder[0] = load("InvalidatedFrames$Square"))); // expect: 34
    }

    static Shape load(String name) {
        try {
            return (Shape) Class.forName(name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }
}
