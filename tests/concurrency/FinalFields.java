package concurrency;

import static org.openjdk.jcstress.annotations.Expect.*;

import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** Objects are published through a race. -1 stands for one that was not seen yet. */
public class FinalFields {
    @JCStressTest
    @State
    @Outcome(id = {"-1", "8"}, expect = ACCEPTABLE)
    public static class Fields {
        record Wide(byte a, short b, int c, long d, float e, double f, char g, Integer h) {}

        int one = 1;
        Wide shared;

        @Actor
        public void writer() {
            shared = new Wide((byte) one, (short) one, one, one, one, one, (char) one, one);
        }

        @Actor
        public void reader(I_Result r) {
            Wide w = shared;
            r.r1 = w == null ? -1 : (int) (w.a + w.b + w.c + w.d + w.e + w.f + w.g + w.h);
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"-1", "20"}, expect = ACCEPTABLE)
    public static class ReachedThroughFinal {
        static class Table {
            final int[] cells;

            Table(int value) {
                cells = new int[20];
                for (int i = 0; i < cells.length; i++) {
                    cells[i] = value;
                }
            }
        }

        int one = 1;
        Table shared;

        @Actor
        public void writer() {
            shared = new Table(one);
        }

        @Actor
        public void reader(I_Result r) {
            Table t = shared;
            int sum = t == null ? -1 : 0;
            if (t != null) {
                for (int cell : t.cells) {
                    sum += cell;
                }
            }
            r.r1 = sum;
        }
    }

    /** The object escapes on one path only, so escape analysis makes it late. */
    @JCStressTest
    @State
    @Outcome(id = {"-1", "3"}, expect = ACCEPTABLE)
    public static class MadeLate {
        record Link(int value, Link next) {}

        int one = 1, unshared;
        Link shared;

        @Actor
        public void writer() {
            Link link = new Link(one, new Link(one + 1, null));
            if ((System.identityHashCode(this) & 3) != 0) {
                shared = link;
            } else {
                unshared = link.value;
            }
        }

        @Actor
        public void reader(I_Result r) {
            Link link = shared;
            r.r1 = link == null ? -1 : link.value + link.next.value;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"null", "number 12345 of text"}, expect = ACCEPTABLE)
    public static class JoinedString {
        int number = 12345;
        String word = "text", shared;

        @Actor
        public void writer() {
            shared = "number " + number + " of " + word;
        }

        @Actor
        public void reader(L_Result r) {
            String text = shared;
            r.r1 = text == null ? null : new String(text.toCharArray());
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"-1", "7"}, expect = ACCEPTABLE)
    public static class CapturedByLambda {
        int seven = 7;
        java.util.function.IntSupplier shared;

        @Actor
        public void writer() {
            int captured = seven;
            shared = () -> captured;
        }

        @Actor
        public void reader(I_Result r) {
            var supplier = shared;
            r.r1 = supplier == null ? -1 : supplier.getAsInt();
        }
    }

    /**
     * With no final field, a racing reader may see zeros, but never a wrong class or length, or what the memory held.
     */
    @JCStressTest
    @State
    @Outcome(id = {"-1, 0", "33, [07]"}, expect = ACCEPTABLE)
    public static class CopiedArray {
        final int[] source = {7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7};
        Object shared;

        @Actor
        public void writer() {
            shared = java.util.Arrays.copyOf(source, 33);
        }

        @Actor
        public void reader(II_Result r) {
            int[] copy = (int[]) shared;
            int bits = 0;
            if (copy != null) {
                for (int cell : copy) {
                    bits |= cell;
                }
            }
            r.r1 = copy == null ? -1 : copy.length;
            r.r2 = bits;
        }
    }
}
