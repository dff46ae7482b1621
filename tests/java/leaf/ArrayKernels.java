// flags: --add-exports=java.base/jdk.internal.util=ALL-UNNAMED
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import jdk.internal.util.ArraysSupport;

/** Hashes and mismatches at every length and alignment. */
public class ArrayKernels {
    static final int SIZE = 150;

    static void check(boolean holds, String what, int from, int count) {
        if (!holds) {
            throw new AssertionError(what + " from " + from + ", count " + count);
        }
    }

    static void hashes(int[] ints) {
        byte[] bytes = new byte[SIZE];
        char[] chars = new char[SIZE];
        short[] shorts = new short[SIZE];
        for (int i = 0; i < SIZE; i++) {
            bytes[i] = (byte) ints[i];
            chars[i] = (char) ints[i];
            shorts[i] = (short) ints[i];
        }
        for (int from = 0; from < 9; from++) {
            int[] wanted = {7, 7, 7, 7, 7};
            for (int count = 0; from + count < SIZE; count++) {
                check(ArraysSupport.hashCode(bytes, from, count, 7) == wanted[0], "bytes", from, count);
                check(ArraysSupport.hashCodeOfUnsigned(bytes, from, count, 7) == wanted[1], "unsigned", from, count);
                check(ArraysSupport.hashCode(chars, from, count, 7) == wanted[2], "chars", from, count);
                check(ArraysSupport.hashCode(shorts, from, count, 7) == wanted[3], "shorts", from, count);
                check(ArraysSupport.hashCode(ints, from, count, 7) == wanted[4], "ints", from, count);
                int next = ints[from + count];
                int[] elements = {(byte) next, next & 0xff, (char) next, (short) next, next};
                Arrays.setAll(wanted, i -> wanted[i] * 31 + elements[i]);
            }
        }
    }

    static void mismatches(int from, int count) {
        byte[][] bytes = new byte[2][SIZE];
        char[][] chars = new char[2][SIZE];
        long[][] longs = new long[2][SIZE];
        for (int at = 0; at <= count; at++) {
            int wanted = at == count ? -1 : at;
            bytes[0][from + at] = -128;
            chars[0][from + at] = 0x100;
            longs[0][from + at] = 1L << 60;
            check(Arrays.mismatch(bytes[0], from, from + count, bytes[1], 1, 1 + count) == wanted, "bytes", from, count);
            check(Arrays.mismatch(chars[0], from, from + count, chars[1], 1, 1 + count) == wanted, "chars", from, count);
            check(Arrays.mismatch(longs[0], from, from + count, longs[1], 1, 1 + count) == wanted, "longs", from, count);
            bytes[0][from + at] = 0;
            chars[0][from + at] = 0;
            longs[0][from + at] = 0;
        }
    }

    public static void main(String[] args) {
        hashes(new Random(2).ints(SIZE).toArray());
        for (int from = 0; from < 4; from++) {
            for (int count = 0; count < 100; count++) {
                mismatches(from, count);
            }
        }
        ByteBuffer direct = ByteBuffer.allocateDirect(90).put(77, (byte) 1);
        System.out.println(direct.mismatch(ByteBuffer.allocate(90))); // expect: 77
        try {
            ArraysSupport.hashCode(new int[4], 2, 40, 0);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage()); // expect: Index 4 out of bounds for length 4
        }
    }
}
