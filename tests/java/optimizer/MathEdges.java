/** The methods of Math that compile to instructions give their Java bodies' results at the edges. */
public class MathEdges {
    static final double[] DOUBLES = {
        0.0, -0.0, 0.5, -0.5, 0.49999999999999994, -0.5000000000000001, 2.5, -2.5, 4503599627370497.0, 8388609, 3e9,
        -1e19, Double.MIN_VALUE, -Double.MIN_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
    };
    static final long[] LONGS = {0, 1, -1, 3037000499L, 3037000500L, -1L << 32, 1L << 31, Long.MIN_VALUE, Long.MAX_VALUE};

    static long floating(double x, double y) {
        long sum = Math.round(x) * 31 + Math.round((float) y);
        sum = sum * 31 + Double.doubleToLongBits(Math.min(x, y)) + Double.doubleToLongBits(Math.max(x, y)) / 3;
        return sum * 31 + Float.floatToIntBits(Math.min((float) x, (float) y)) * 3L
                + Float.floatToIntBits(Math.max((float) x, (float) y));
    }

    static long product(long x, long y) {
        try {
            return Math.multiplyExact(x, y);
        } catch (ArithmeticException e) {
            return 7;
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 20; round++) {
            for (double x : DOUBLES) {
                for (double y : DOUBLES) sum = sum * 33 + floating(x, y);
            }
            for (long x : LONGS) {
                for (long y : LONGS) sum = sum * 33 + product(x, y);
            }
        }
        System.out.println(sum); // expect: -4973565846257025588
    }
}
