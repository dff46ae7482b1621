import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** Small classes that between them use most instructions and attributes. Fuzzing starts from them. */
public class Specimen {
    public static class Base {
        protected int shared = 3;

        public Base(int start) {
            shared += start;
        }

        protected long widen(int value) {
            return (long) value << shared;
        }
    }

    public static class Numbers implements IntUnaryOperator {
        static final long LARGE = 1L << 40;
        static double scale = 1.5;

        public int applyAsInt(int value) {
            long wide = value * LARGE + value / 3;
            float narrow = value % 7 - 0.25f;
            double real = wide * scale / narrow;
            for (int i = 0; i < 4; i++) {
                wide ^= wide >>> i | (long) real << 2;
                real = real > narrow ? -real : real + i;
            }
            return (byte) wide + (char) real + (short) narrow + (wide < value ? 1 : 2);
        }
    }

    public static class Tables implements IntUnaryOperator {
        long[] longs = new long[4];

        public int applyAsInt(int value) {
            Object[][] rows = new String[2][3];
            byte[] bytes = {1, 2, (byte) value};
            boolean[] marks = new boolean[2];
            rows[value & 1][1] = "text";
            marks[value & 1] = rows[0][1] instanceof String;
            long sum = longs[value & 3]++ + (longs[1] += bytes[2]--);
            for (Object[] row : rows) {
                sum += row[1] == null ? row.length : ((String) row[1]).length();
            }
            return (int) sum + (marks[0] ? 1 : 0);
        }
    }

    public static class Choices implements IntUnaryOperator {
        public int applyAsInt(int value) {
            Object chosen = switch (value & 3) {
                case 0 -> "zero";
                case 1 -> Integer.valueOf(value);
                case 2 -> new int[value & 7];
                default -> null;
            };
            switch (value) {
                case -100: value++;
                case 7: value *= 2; break;
                case 9000: return 4;
                default:
            }
            return chosen instanceof Number number ? number.intValue() : chosen == null ? value : -value;
        }
    }

    public static class Guards implements IntUnaryOperator {
        volatile int count;

        synchronized int divide(int value) {
            return 100 / value;
        }

        public int applyAsInt(int value) {
            String note = "none";
            try {
                synchronized (this) {
                    value = divide(value & 3);
                    note = "divided";
                }
                if (value == 50) {
                    throw new IllegalStateException(note);
                }
            } catch (ArithmeticException | IllegalStateException e) {
                value = note.length();
            } finally {
                count++;
            }
            return value + count;
        }
    }

    public static class Heir extends Base implements IntUnaryOperator {
        final Base other;

        public Heir() {
            this(true);
        }

        Heir(boolean isFirst) {
            super(isFirst ? 1 : 2);
            other = new Base(isFirst ? shared : 0);
        }

        @Override
        protected long widen(int value) {
            return super.widen(value) + other.widen(1);
        }

        public int applyAsInt(int value) {
            Base base = value > 2 ? this : new Heir(value == 0);
            Comparable<String> text = "a";
            return (int) base.widen(value) + text.compareTo("b");
        }
    }

    @Deprecated(since = "1")
    public sealed interface Shape<T> permits Square {
        int SIDES = 4;

        int area(T unit) throws IllegalStateException;

        default int twice(T unit) {
            return half(area(unit) * SIDES);
        }

        private static int half(int value) {
            return value / 2;
        }
    }

    public static final class Square implements Shape<String>, IntUnaryOperator {
        public int area(String unit) {
            return unit.length();
        }

        public int twice(String unit) {
            return Shape.super.twice(unit) + 1;
        }

        public int applyAsInt(int value) {
            class Local {
                int add(int more) {
                    return value + more + area("m");
                }
            }
            Shape<String> shape = this;
            return new Local().add(shape.twice("cm"));
        }
    }

    public record Linked(int count, String name) implements IntUnaryOperator {
        public Linked() {
            this(2, "name");
        }

        public int applyAsInt(int value) {
            IntBinaryOperator add = (left, right) -> left + right + count;
            return add.applyAsInt(value, (name + value).length()) + hashCode();
        }
    }
}
