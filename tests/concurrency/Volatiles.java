package concurrency;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** An outcome that no annotation lists is forbidden. */
public class Volatiles {
    /** The control: "0, 0" shows that the actors really raced. */
    @JCStressTest
    @State
    @Outcome(id = "0, 0", expect = ACCEPTABLE_INTERESTING, desc = "Both loads passed the stores")
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class PlainDekker {
        int x, y;

        @Actor
        public void one(II_Result r) {
            x = 1;
            r.r1 = y;
        }

        @Actor
        public void two(II_Result r) {
            y = 1;
            r.r2 = x;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class Dekker {
        volatile int x, y;

        @Actor
        public void one(II_Result r) {
            x = 1;
            r.r1 = y;
        }

        @Actor
        public void two(II_Result r) {
            y = 1;
            r.r2 = x;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class DekkerOfReferenceAndDouble {
        volatile Object x;
        volatile double y;

        @Actor
        public void one(II_Result r) {
            x = this;
            r.r1 = (int) y;
        }

        @Actor
        public void two(II_Result r) {
            y = 1;
            r.r2 = x == null ? 0 : 1;
        }
    }

    /** The stores are in callees, which a compiler may inline, and a plain store follows each. */
    @JCStressTest
    @State
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class DekkerThroughCalls {
        volatile boolean x;
        volatile long y;
        int after;

        void raiseX() {
            x = true;
            after = 1;
        }

        void raiseY() {
            y = 1;
            after = 2;
        }

        boolean x() {
            return x;
        }

        long y() {
            return y;
        }

        @Actor
        public void one(II_Result r) {
            raiseX();
            r.r1 = (int) y();
        }

        @Actor
        public void two(II_Result r) {
            raiseY();
            r.r2 = x() ? 1 : 0;
        }
    }

    /** The early read must not stand in for the late one, nor the second store for the first. */
    @JCStressTest
    @State
    @Outcome(id = {"., 0, .", "., 1, [12]"}, expect = ACCEPTABLE)
    public static class Message {
        int data;
        volatile int ready;

        @Actor
        public void writer() {
            data = 1;
            ready = 1;
            data = 2;
        }

        @Actor
        public void reader(III_Result r) {
            int early = data, flag = ready, late = data;
            r.r1 = early;
            r.r2 = flag;
            r.r3 = late;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"0, 0", "0, 1", "1, 1"}, expect = ACCEPTABLE)
    public static class Coherence {
        static class Box {
            volatile int value;
        }

        final Box box = new Box(), alias = box;

        @Actor
        public void writer() {
            box.value = 1;
        }

        @Actor
        public void reader(II_Result r) {
            Box a = box, b = alias;
            int first = a.value, second = b.value, third = a.value;
            r.r1 = first | second;
            r.r2 = third;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "(0|-1), (0|-1)", expect = ACCEPTABLE)
    public static class WideValues {
        volatile long number;
        volatile double fraction;

        @Actor
        public void writer() {
            number = -1;
            fraction = Double.longBitsToDouble(-1);
        }

        @Actor
        public void reader(JJ_Result r) {
            r.r1 = number;
            r.r2 = Double.doubleToRawLongBits(fraction);
        }
    }

    /** Stores to neighbours must not be widened over each other, as a loop's vectors or merged stores might. */
    @JCStressTest
    @State
    @Outcome(id = "72, 6", expect = ACCEPTABLE)
    public static class Neighbours {
        final byte[] bytes = new byte[48];
        byte a, b, c, d;

        @Actor
        public void one() {
            a = 1;
            c = 1;
            for (int i = 0; i < 48; i += 2) {
                bytes[i] = 1;
            }
        }

        @Actor
        public void two() {
            b = 2;
            d = 2;
            for (int i = 1; i < 48; i += 2) {
                bytes[i] = 2;
            }
        }

        @Arbiter
        public void sum(II_Result r) {
            int sum = 0;
            for (byte each : bytes) {
                sum += each;
            }
            r.r1 = sum;
            r.r2 = a + b + c + d;
        }
    }

    @JCStressTest(Mode.Termination)
    @State
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    public static class Spinning {
        volatile boolean isStopped;

        @Actor
        public void spin() {
            while (!isStopped) {}
        }

        @Signal
        public void stop() {
            isStopped = true;
        }
    }
}
