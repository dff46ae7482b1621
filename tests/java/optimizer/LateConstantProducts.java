/** A factor that becomes a constant too late to be folded is read from the code's pool, ahead of an immediate. */
public class LateConstantProducts {
    static int quotient;

    static int hash(int flags) {
        int hash = 76;
        for (int left = 2; --left >= 0;) {
            hash = hash * 31 + 66;
            if ((flags & 4) != 0) {
                quotient = 1 / (flags & 32);
            }
            hash = hash * 31 + 2;
        }
        return hash * 31 + 31;
    }

    public static void main(String[] args) {
        int wrong = 0;
        for (int i = 0; i < 30_000; i++) {
            try {
                wrong += hash(i) == 72157772 * 31 + 31 ? 0 : 1;
            } catch (ArithmeticException expected) {
                wrong += (i & 36) == 4 ? 0 : 1;
            }
        }
        System.out.println(wrong); // expect: 0
    }
}
