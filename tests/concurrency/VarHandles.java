package concurrency;

import static org.openjdk.jcstress.annotations.Expect.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

public class VarHandles {
    public static class Cells {
        int x, y;
        byte low, high;
        Object reference;
    }

    static final VarHandle X = field("x", int.class), Y = field("y", int.class), LOW = field("low", byte.class),
                           HIGH = field("high", byte.class), REFERENCE = field("reference", Object.class);
    static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);

    static VarHandle field(String name, Class<?> type) {
        return java.lang.invoke.ConstantBootstraps.fieldVarHandle(
                MethodHandles.lookup(), name, VarHandle.class, Cells.class, type);
    }

    @JCStressTest
    @State
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class VolatileDekker {
        final Cells cells = new Cells();
        final long[] longs = new long[1];

        @Actor
        public void one(II_Result r) {
            X.setVolatile(cells, 1);
            r.r1 = (int) (long) LONGS.getVolatile(longs, 0);
        }

        @Actor
        public void two(II_Result r) {
            LONGS.setVolatile(longs, 0, 1L);
            r.r2 = (int) X.getVolatile(cells);
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
    public static class FencedDekker {
        int x, y;

        @Actor
        public void one(II_Result r) {
            x = 1;
            VarHandle.fullFence();
            r.r1 = y;
        }

        @Actor
        public void two(II_Result r) {
            y = 1;
            VarHandle.fullFence();
            r.r2 = x;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"., 0, .", "., 1, [12]"}, expect = ACCEPTABLE)
    public static class ReleasedMessage {
        final Cells cells = new Cells();

        @Actor
        public void writer() {
            Cells c = cells;
            c.y = 1;
            X.setRelease(c, 1);
            c.y = 2;
        }

        @Actor
        public void reader(III_Result r) {
            Cells c = cells;
            int early = c.y, flag = (int) X.getAcquire(c), late = c.y;
            r.r1 = early;
            r.r2 = flag;
            r.r3 = late;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"., 0, .", "., 1, [12]"}, expect = ACCEPTABLE)
    public static class FencedMessage {
        int data, ready;

        @Actor
        public void writer() {
            data = 1;
            VarHandle.storeStoreFence();
            ready = 1;
            data = 2;
        }

        @Actor
        public void reader(III_Result r) {
            int early = data, flag = ready;
            VarHandle.loadLoadFence();
            int late = data;
            r.r1 = early;
            r.r2 = flag;
            r.r3 = late;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"true, false", "false, true"}, expect = ACCEPTABLE)
    public static class OneWinner {
        final Cells cells = new Cells();

        @Actor
        public void one(ZZ_Result r) {
            r.r1 = REFERENCE.compareAndSet(cells, (Object) null, new Object());
        }

        @Actor
        public void two(ZZ_Result r) {
            r.r2 = REFERENCE.compareAndExchange(cells, (Object) null, new Object()) == null;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "3, 3, 3, 3", expect = ACCEPTABLE)
    public static class NoLostUpdate {
        final Cells cells = new Cells();
        final long[] longs = new long[1];

        void update(int bit) {
            X.getAndAdd(cells, bit);
            Y.getAndBitwiseOr(cells, bit);
            LONGS.getAndAdd(longs, 0, (long) bit);
            LOW.getAndAdd(cells, (byte) bit);
            HIGH.getAndBitwiseXor(cells, (byte) bit);
        }

        @Actor
        public void one() {
            update(1);
        }

        @Actor
        public void two() {
            update(2);
        }

        @Arbiter
        public void sum(IIII_Result r) {
            r.r1 = cells.x & cells.y;
            r.r2 = (int) longs[0];
            r.r3 = cells.low;
            r.r4 = cells.high;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"0, 1, 2", "2, 0, 1"}, expect = ACCEPTABLE)
    public static class Exchange {
        final Cells cells = new Cells();

        @Actor
        public void one(III_Result r) {
            r.r1 = (int) X.getAndSet(cells, 1);
        }

        @Actor
        public void two(III_Result r) {
            r.r2 = (int) X.getAndSet(cells, 2);
        }

        @Arbiter
        public void last(III_Result r) {
            r.r3 = cells.x;
        }
    }

    @JCStressTest(Mode.Termination)
    @State
    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    public static class OpaqueSpinning {
        final Cells cells = new Cells();

        @Actor
        public void spin() {
            while ((int) X.getOpaque(cells) == 0) {}
        }

        @Signal
        public void stop() {
            X.setOpaque(cells, 1);
        }
    }
}
