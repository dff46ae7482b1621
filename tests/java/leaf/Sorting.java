import java.util.*;

// expect: sorted
public class Sorting {
    public static void main(String[] arguments) {
        var random = new Random(1);
        for (int size : new int[] {0, 1, 2, 7, 43, 44, 64, 65, 66, 130, 1000, 5001}) {
            for (int bound : new int[] {2, 50, Integer.MAX_VALUE}) {
                int[] ints = random.ints(size + 2, -bound, bound).toArray();
                long[] longs = Arrays.stream(ints).mapToLong(value -> (long) value << 20).toArray();
                double[] doubles = Arrays.stream(ints).mapToDouble(value -> value == 1 ? Double.NaN : value / -3.0).toArray();
                float[] floats = new float[ints.length];
                for (int i = 0; i < floats.length; i++) {
                    floats[i] = (float) doubles[i];
                }
                check(ints, () -> Arrays.sort(ints, 1, size + 1));
                check(longs, () -> Arrays.sort(longs, 1, size + 1));
                check(doubles, () -> Arrays.sort(doubles, 1, size + 1));
                check(floats, () -> Arrays.sort(floats, 1, size + 1));
            }
        }
        System.out.println("sorted");
    }

    static Object[] boxed(Object array) {
        Object[] boxes = new Object[java.lang.reflect.Array.getLength(array)];
        Arrays.setAll(boxes, i -> java.lang.reflect.Array.get(array, i));
        return boxes;
    }

    static void check(Object array, Runnable sort) {
        Object[] expected = boxed(array);
        Arrays.sort(expected, 1, expected.length - 1);
        sort.run();
        if (!Arrays.equals(expected, boxed(array))) {
            throw new AssertionError(array.getClass() + " of " + expected.length);
        }
    }
}
