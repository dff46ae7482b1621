import java.util.Arrays;

/** What the generated programs share, and the main class that runs them: Support FIRST COUNT. */
public class Support {
    static final int ROUNDS = 320;

    /** From here on the inputs turn nasty, and branches that were never taken are. */
    static final int LATE_ROUND = 120;

    static final int[] INT_EDGES = {0, 1, -1, 127, 128, -128, -129, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final double[] DOUBLE_EDGES = {0.0, -0.0, Double.NaN, 1e300, -1e19, Double.NEGATIVE_INFINITY, 3e9};

    static class Cell {
        int i;
        long l;
        byte b;
        char c;
        double d;
        Cell next;
        Object any;

        Cell(int i, long l) {
            this.i = i;
            this.l = l;
        }

        synchronized int bump(int by) {
            return i += 100 / (by | 16);
        }

        synchronized int divide(int by) {
            b++;
            return i / by + (by == 77 ? digest(next, 1) > 0 ? 1 : 2 : 3);
        }

        Cell plus(Cell other) {
            return new Cell(i + other.i, l ^ other.l);
        }
    }

    static final class Wide extends Cell {
        Wide(int i) {
            super(i, i);
        }

        @Override
        Cell plus(Cell other) {
            return other;
        }
    }

    interface Shape {
        int area(int scale);
    }

    record Square(int side) implements Shape {
        public int area(int scale) {
            return side * side * scale;
        }
    }

    record Strip(int width, long height) implements Shape {
        public int area(int scale) {
            return (int) (width * height) / scale;
        }
    }

    record Pair(Shape left, Shape right) implements Shape {
        public int area(int scale) {
            return left instanceof Square square ? square.side() : scale;
        }
    }

    /** A program's heap. */
    static final class Data {
        int[] ints;
        int[] moreInts;
        long[] longs;
        byte[] bytes;
        short[] shorts;
        char[] chars;
        float[] floats;
        double[] doubles;
        Object[] objects;
        Cell cell;
        Object sink;
        int count;
        volatile int shared;
        boolean isLate;
    }

    public interface Program {
        long run(Data data, int a, int b, long c, double d);
    }

    static long digest(Object object, int depth) {
        return switch (object) {
            case Cell cell when depth > 0 -> cell.i + cell.l * 3 + cell.b * 5 + cell.c * 7
                    + Double.doubleToLongBits(cell.d) + digest(cell.next, depth - 1) * 11
                    + digest(cell.any, depth - 1) * 13;
            case Number number -> number.longValue();
            case int[] ints -> Arrays.hashCode(ints);
            case Square square -> square.side();
            case null -> 17;
            default -> 19;
        };
    }

    static long digest(Data data) {
        long sum = Arrays.deepHashCode(new Object[] {
            data.ints, data.moreInts, data.longs, data.bytes, data.shorts, data.chars, data.floats, data.doubles});
        for (Object object : data.objects) sum = sum * 31 + digest(object, 1);
        return sum + digest(data.cell, 3) + digest(data.sink, 3) * 3 + data.count + data.shared;
    }

    long seed;

    int next(int bound) {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return (int) (seed >>> 33) % bound;
    }

    int length(boolean isLate, int usual) {
        return isLate && next(5) == 0 ? next(usual) : usual;
    }

    Data data(boolean isLate) {
        Data data = new Data();
        int usual = 20 + next(60);
        data.isLate = isLate;
        data.ints = new int[length(isLate, usual)];
        data.moreInts = isLate && next(3) == 0 ? data.ints : new int[length(isLate, usual)];
        data.longs = new long[length(isLate, usual)];
        data.bytes = new byte[length(isLate, usual)];
        data.shorts = new short[length(isLate, usual)];
        data.chars = new char[length(isLate, usual)];
        data.floats = new float[length(isLate, usual)];
        data.doubles = new double[length(isLate, usual)];
        data.objects = isLate && next(6) == 0 ? new Cell[4] : new Object[4];
        data.cell = isLate && next(4) == 0 ? new Wide(next(9)) : new Cell(next(99), next(99));
        for (int i = 0; i < usual; i++) {
            int value = next(1 << 20) - (1 << 19);
            if (i < data.ints.length) data.ints[i] = value;
            if (i < data.moreInts.length) data.moreInts[i] = value & 15;
            if (i < data.longs.length) data.longs[i] = value * 1234567891L;
            if (i < data.bytes.length) data.bytes[i] = (byte) value;
            if (i < data.shorts.length) data.shorts[i] = (short) value;
            if (i < data.chars.length) data.chars[i] = (char) value;
            if (i < data.floats.length) data.floats[i] = value / 7f;
            if (i < data.doubles.length) data.doubles[i] = value / 9.0;
        }
        if (isLate && next(12) == 0) data.longs = null;
        if (isLate && next(12) == 0) data.cell = null;
        return data;
    }

    int argument(boolean isLate) {
        return isLate && next(3) == 0 ? INT_EDGES[next(INT_EDGES.length)] : 1 + next(19);
    }

    long exercise(Program program) {
        long sum = 0;
        Data data = null;
        for (int round = 0; round < ROUNDS; round++) {
            boolean isLate = round >= LATE_ROUND;
            if (round % 10 == 0 || (isLate && round % 2 == 0)) {
                sum = sum * 31 + (data == null ? 0 : digest(data));
                data = data(isLate);
            }
            double d = isLate && next(3) == 0 ? DOUBLE_EDGES[next(DOUBLE_EDGES.length)] : next(100) / 3.0;
            try {
                long c = (long) argument(isLate) << (isLate ? next(33) : 0);
                sum = sum * 31 + program.run(data, argument(isLate), argument(isLate), c, d);
            } catch (RuntimeException e) {
                sum = sum * 31 + e.getClass().getName().length();
            }
            if (data.cell != null && Thread.holdsLock(data.cell)) throw new AssertionError("a lock was kept");
        }
        return sum + digest(data);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        int first = Integer.parseInt(args[0]);
        for (int seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
            Support support = new Support();
            support.seed = seed;
            Program program = (Program) Class.forName("P" + seed).getConstructor().newInstance();
            System.out.println("P" + seed + " " + support.exercise(program));
        }
    }
}
