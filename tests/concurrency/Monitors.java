package concurrency;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

public class Monitors {
    @JCStressTest
    @State
    @Outcome(id = "4", expect = ACCEPTABLE)
    public static class Exclusion {
        int count;

        synchronized void add() {
            count++;
        }

        @Actor
        public void one() {
            add();
            add();
        }

        @Actor
        public void two() {
            synchronized (this) {
                count++;
                add();
            }
        }

        @Arbiter
        public void sum(I_Result r) {
            r.r1 = count;
        }
    }

    /** The early read must not stand in for the one under the lock. */
    @JCStressTest
    @State
    @Outcome(id = {"., 0, 0", "., 1, 1"}, expect = ACCEPTABLE)
    public static class Atomicity {
        int x, y;

        @Actor
        public synchronized void writer() {
            x = 1;
            y = 1;
        }

        @Actor
        public void reader(III_Result r) {
            int early = x, first, second;
            synchronized (this) {
                first = y;
                second = x;
            }
            r.r1 = early;
            r.r2 = first;
            r.r3 = second;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "2", expect = ACCEPTABLE)
    public static class ReleasedByException {
        static final RuntimeException FAILURE = new IllegalStateException();
        int count;

        synchronized void addAndFail() {
            count++;
            throw FAILURE;
        }

        void add() {
            try {
                addAndFail();
            } catch (IllegalStateException expected) {}
        }

        @Actor
        public void one() {
            add();
        }

        @Actor
        public void two() {
            add();
        }

        @Arbiter
        public void sum(I_Result r) {
            r.r1 = count;
        }
    }

    /** The hash and the lock share a word of the header. */
    @JCStressTest
    @State
    @Outcome(id = "true, 2", expect = ACCEPTABLE)
    public static class HashedWhileLocked {
        final Object lock = new Object();
        int count, firstHash, secondHash;

        @Actor
        public void one() {
            synchronized (lock) {
                count++;
                firstHash = lock.hashCode();
            }
        }

        @Actor
        public void two() {
            secondHash = lock.hashCode();
            synchronized (lock) {
                count++;
            }
        }

        @Arbiter
        public void compare(ZI_Result r) {
            r.r1 = firstHash == secondHash && secondHash == lock.hashCode();
            r.r2 = count;
        }
    }

    /** A lost notification would hang. */
    @JCStressTest
    @State
    @Outcome(id = "1", expect = ACCEPTABLE)
    public static class Notification {
        int data;

        @Actor
        public synchronized void waiter(I_Result r) {
            try {
                while (data == 0) {
                    wait();
                }
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            r.r1 = data;
        }

        @Actor
        public synchronized void notifier() {
            data = 1;
            notify();
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "true, 2", expect = ACCEPTABLE)
    public static class DoubleChecked {
        static class Box {
            int value = 1;
        }

        volatile Box box;
        Box first, second;
        int firstValue, secondValue;

        Box get() {
            if (box == null) {
                synchronized (this) {
                    if (box == null) {
                        box = new Box();
                    }
                }
            }
            return box;
        }

        @Actor
        public void one() {
            first = get();
            firstValue = first.value;
        }

        @Actor
        public void two() {
            second = get();
            secondValue = second.value;
        }

        @Arbiter
        public void compare(ZI_Result r) {
            r.r1 = first == second;
            r.r2 = firstValue + secondValue;
        }
    }

    @JCStressTest(Mode.Termination)
    @State
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    public static class LockedSpinning {
        boolean isStopped;

        synchronized boolean isStopped() {
            return isStopped;
        }

        @Actor
        public void spin() {
            while (!isStopped()) {}
        }

        @Signal
        public synchronized void stop() {
            isStopped = true;
        }
    }
}
