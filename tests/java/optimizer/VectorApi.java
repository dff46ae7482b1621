// flags: --add-modules=jdk.incubator.vector
import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;
import jdk.incubator.vector.*;

/** Compiled vector operations give what the library's Java code gave in the first round, after deoptimizing too. */
public class VectorApi {
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_256;
    static final int SIZE = 96;
    static final Random RANDOM = new Random(1);
    static final int[] ints = RANDOM.ints(SIZE, -50, 50).toArray();
    static final long[] longs = RANDOM.longs(SIZE).toArray();
    static final double[] doubles = Arrays.stream(ints).asDoubleStream().toArray();
    static final float[] floats = new float[SIZE];
    static final byte[] bytes = new byte[SIZE];
    static int surpriseAt = -1;
    static Object kept;

    static long dotProduct() {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < SIZE; i += FLOATS.length()) {
            FloatVector lanes = FloatVector.fromArray(FLOATS, floats, i);
            VectorMask<Float> isLarge = lanes.compare(VectorOperators.GE, 3);
            if (i == surpriseAt) kept = sum.toString() + isLarge;
            sum = lanes.fma(lanes.abs(), sum).sub(1, isLarge).blend(sum.neg(), lanes.eq(7));
        }
        return (long) sum.reduceLanes(VectorOperators.ADD);
    }

    static long arithmetic() {
        int[] result = new int[SIZE];
        long sum = 0;
        for (int i = 0; i < SIZE; i += INTS.length()) {
            IntVector lanes = IntVector.fromArray(INTS, ints, i);
            VectorMask<Integer> mask = lanes.lt(5).and(lanes.compare(VectorOperators.NE, -3)).not();
            lanes.mul(lanes).max(9).lanewise(VectorOperators.ASHR, i).add(lanes.neg(), mask).intoArray(result, i);
            sum = sum * 31 + lanes.reduceLanes(VectorOperators.MIN) + lanes.reduceLanes(VectorOperators.ADD, mask);
            sum += mask.trueCount() + mask.firstTrue() * 3 + mask.lastTrue() * 5 + mask.toLong();
            if (i == 8) kept = mask;
            if (i == 16) sum += Arrays.hashCode(((VectorMask<?>) kept).toArray());
        }
        return sum + Arrays.hashCode(result);
    }

    static long widening() {
        IntVector sum = IntVector.zero(INTS);
        long count = 0;
        for (int i = 0; i < SIZE; i += 8) {
            ByteVector narrow = ByteVector.fromArray(ByteVector.SPECIES_64, bytes, i);
            ShortVector middle = (ShortVector) narrow.convertShape(VectorOperators.B2S, ShortVector.SPECIES_128, 0);
            sum = sum.add(middle.mul(middle).convertShape(VectorOperators.S2I, INTS, 0))
                    .add(narrow.convertShape(VectorOperators.ZERO_EXTEND_B2I, INTS, 0))
                    .add(narrow.convertShape(VectorOperators.B2F, FLOATS, 0).reinterpretAsInts());
            count = count * 3 + middle.lt((short) 0).toLong() + (narrow.lt((byte) 99).allTrue() ? 1 : 0);
        }
        return count + sum.reduceLanes(VectorOperators.XOR);
    }

    static long wideAndShort() {
        long sum = 0;
        for (int i = 0; i < SIZE; i += 4) {
            LongVector wide = LongVector.fromArray(LongVector.SPECIES_256, longs, i);
            sum += wide.lanewise(VectorOperators.LSHR, 7).or(wide.lanewise(VectorOperators.LSHL, wide))
                    .reduceLanes(VectorOperators.ADD) + (wide.compare(VectorOperators.LE, 0).anyTrue() ? 1 : 0);
            sum += IntVector.fromArray(IntVector.SPECIES_128, ints, i).add(2).reduceLanes(VectorOperators.MUL);
            sum += (long) DoubleVector.fromArray(DoubleVector.SPECIES_256, doubles, i).div(0.5)
                    .reduceLanes(VectorOperators.ADD);
        }
        return sum;
    }

    static long maskedTail() {
        float[] result = new float[SIZE - 3];
        long[] copies = new long[SIZE];
        for (int i = 0; i < result.length; i += FLOATS.length()) {
            VectorMask<Float> inside = FLOATS.indexInRange(i, result.length);
            FloatVector.fromArray(FLOATS, floats, i + 3, inside).add(1).intoArray(result, i, inside);
            LongVector wide = LongVector.fromArray(LongVector.SPECIES_256, longs, i);
            wide.intoArray(copies, i, wide.lt(0));
        }
        return Arrays.hashCode(result) + Arrays.hashCode(copies);
    }

    static boolean staysTheSame(LongSupplier kernel, int rounds) {
        long first = kernel.getAsLong();
        for (int round = 0; round < rounds; round++) {
            if (kernel.getAsLong() != first) return false;
        }
        return true;
    }

    public static void main(String[] args) {
        RANDOM.nextBytes(bytes);
        for (int i = 0; i < SIZE; i++) floats[i] = ints[i];
        System.out.println(staysTheSame(VectorApi::dotProduct, 400)); // expect: true
        System.out.println(staysTheSame(VectorApi::arithmetic, 400)); // expect: true
        System.out.println(staysTheSame(VectorApi::widening, 400)); // expect: true
        System.out.println(staysTheSame(VectorApi::wideAndShort, 400)); // expect: true
        System.out.println(staysTheSame(VectorApi::maskedTail, 400)); // expect: true
        surpriseAt = 40;
        dotProduct();
        Object afterDeoptimizing = kept;
        dotProduct();
        System.out.println(kept.equals(afterDeoptimizing)); // expect: true
    }
}
