import java.math.BigInteger;
import java.util.Random;

/** The interpreted run uses the library's Java bodies, and so gives the answers for the tuned routines. */
public class BigProducts {
    static final Random RANDOM = new Random(5);

    /** All ones make every carry ripple. */
    static BigInteger number(int words, boolean isLargest) {
        return isLargest ? BigInteger.ONE.shiftLeft(32 * words).subtract(BigInteger.ONE)
                : new BigInteger(32 * words, RANDOM).setBit(32 * words - 1 - words % 3);
    }

    public static void main(String[] args) {
        for (boolean isLargest : new boolean[] {false, true}) {
            int products = 0;
            for (int first = 1; first < 135; first++) {
                BigInteger left = number(first, isLargest);
                products = products * 31 + left.multiply(left).hashCode();
                for (int second = 1 + first % 4; second < 85; second += first < 12 ? 1 : 9) {
                    products = products * 31 + left.multiply(number(second, isLargest)).hashCode();
                }
            }
            int powers = 0;
            for (int words = 1; words < 530; words += words < 36 ? 1 : words / 2) {
                BigInteger modulus = number(words, isLargest).setBit(0);
                powers = powers * 31 + number(words, false).modPow(BigInteger.valueOf(0x1d37), modulus).hashCode();
                assert modulus.subtract(BigInteger.ONE).modPow(BigInteger.valueOf(62), modulus).equals(BigInteger.ONE);
            }
            System.out.println(products + " " + powers);
        }
    }
}
