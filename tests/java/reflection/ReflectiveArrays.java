import java.lang.reflect.Array;
import java.util.function.Supplier;

/** java.lang.reflect.Array widens as the language does, and refuses the rest. */
public class ReflectiveArrays {
    static void show(Supplier<Object> action) {
        try {
            System.out.println(action.get());
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getSimpleName());
        }
    }

    static Object stored(Object array, Object value) {
        Array.set(array, 0, value);
        return Array.get(array, 0);
    }

    public static void main(String[] args) {
        show(() -> Array.getDouble(new char[] {'a'}, 0)); // expect: 97.0
        show(() -> Array.getLong(new byte[] {-2}, 0)); // expect: -2
        show(() -> Array.getShort(new char[1], 0)); // expect: IllegalArgumentException
        show(() -> Array.getInt(new Integer[] {1}, 0)); // expect: IllegalArgumentException
        show(() -> stored(new float[1], 1L << 40)); // expect: 1.0995116E12
        show(() -> stored(new char[1], (byte) 1)); // expect: IllegalArgumentException
        show(() -> stored(new int[1], null)); // expect: IllegalArgumentException
        show(() -> stored(new String[1], 1)); // expect: IllegalArgumentException
        show(() -> stored(new int[0], 1)); // expect: ArrayIndexOutOfBoundsException
        show(() -> Array.newInstance(long[].class, 2, 3).getClass()); // expect: class [[[J
        show(() -> Array.newInstance(int.class, new int[256])); // expect: IllegalArgumentException
        show(() -> Array.newInstance(void.class, 1)); // expect: IllegalArgumentException
        show(() -> Array.newInstance(int.class, 0, -1)); // expect: NegativeArraySizeException
    }
}
