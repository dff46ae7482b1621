// flags: -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI
// skip: portable
import java.util.ArrayList;
import java.util.List;

/** The edges of arithmetic, and more live values than there are registers. */
public class OperandsAtEveryLevel {
    static final long[] EDGES = {0, 1, -1, 2, 31, 32, 63, 64, 255, 65536, Integer.MAX_VALUE, Integer.MIN_VALUE,
        Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] REALS = {0.0, -0.0, 0.5, -1.5, 3e9, -3e9, 1e19, Double.NaN, Double.NEGATIVE_INFINITY};

    static class Subject {
        static long integers(int a, int b) {
            long sum = (a << b) + 3L * (a >> b) + 5L * (a >>> b) + (byte) a + (char) b + (short) (a * b);
            return b == 0 ? sum : sum + a / b + 7L * (a % b) + a / -1 + a % 8 + a / 7;
        }

        static long longs(long a, long b) {
            long sum = (a << b) + 3 * (a >> b) + 5 * (a >>> b) + Long.compare(a, b) + Math.multiplyHigh(a, b);
            return b == 0 ? sum : sum + a / b + 7 * (a % b) + a % -1 + a / 16 + Long.numberOfLeadingZeros(a);
        }

        static String reals(double a, double b) {
            float narrow = (float) a;
            return (int) a + " " + (long) a + " " + (int) narrow + " " + a % b + " " + -a + " " + Math.min(a, b)
                    + (a < b) + (a >= b) + (narrow == b) + (narrow > (float) b);
        }

        static long crowded(int a, long b, double c, int d, float e, long f, int g, int h, int i, long j, byte k) {
            long x = a + (b + (d + (f + (g + (h + (i + (j + (k + (a * (b - (d ^ (f | longs(b, j)))))))))))));
            a = a++ + ++a + (a = d) + a;
            return x + a + (long) (c * e) + (g > h ? i : integers(g, h)) + j * k;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Object results = Levels.agree(Subject.class, () -> {
            List<Object> all = new ArrayList<>();
            for (long a : EDGES) {
                for (long b : EDGES) {
                    all.add(Subject.integers((int) a, (int) b));
                    all.add(Subject.longs(a, b));
                    all.add(Subject.crowded((int) a, b, a, (int) b, b, a, 3, (int) b, 5, a - b, (byte) a));
                }
            }
            for (double a : REALS) {
                for (double b : REALS) {
                    all.add(Subject.reals(a, b));
                }
            }
            return all;
        });
        System.out.println(results.hashCode()); // expect: 245475615
    }
}
