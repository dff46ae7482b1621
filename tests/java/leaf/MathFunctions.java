// The portable VM answers as StrictMath does, which may differ in the last bit.
// skip: portable
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** Math's functions stay within an ulp or two of StrictMath's, and agree with them on the special values. */
public class MathFunctions {
    static final double[] SPECIAL = {0, -0.0, 1, -1, 2, -2, 0.5, -3, Double.NaN, Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE};
    static long digest;

    static void check(String name, double argument, double found, double strict) {
        boolean isExact = !Double.isFinite(strict) || strict == 0;
        if (isExact ? Double.compare(found, strict) != 0 : !(Math.abs(found - strict) <= 2 * Math.ulp(strict))) {
            throw new AssertionError(name + " of " + argument + " is " + found + ", not " + strict);
        }
        digest = digest * 31 + Double.doubleToLongBits(found);
    }

    static void compare(String name, DoubleUnaryOperator fast, DoubleUnaryOperator strict) {
        for (double value : SPECIAL) {
            check(name, value, fast.applyAsDouble(value), strict.applyAsDouble(value));
        }
        new Random(6).doubles(3000, -50, 50)
                .forEach(value -> check(name, value, fast.applyAsDouble(value), strict.applyAsDouble(value)));
    }

    public static void main(String[] args) {
        compare("sin", value -> Math.sin(value), StrictMath::sin);
        compare("cos", value -> Math.cos(value), StrictMath::cos);
        compare("tan", value -> Math.tan(value), StrictMath::tan);
        compare("exp", value -> Math.exp(value), StrictMath::exp);
        compare("log", value -> Math.log(value), StrictMath::log);
        for (double other : SPECIAL) {
            compare("power " + other, value -> Math.pow(value, other), value -> StrictMath.pow(value, other));
            compare(other + " to", value -> Math.pow(other, value), value -> StrictMath.pow(other, value));
        }
        System.out.println(digest);
    }
}
