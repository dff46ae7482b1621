import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Counts in native memory, through an address that it keeps mangled. docs/crashes.md makes it crash. */
@SuppressWarnings("removal")
public class Mangled {
    static final long KEY = 0x5a5aL << 48;
    static final Unsafe UNSAFE = findUnsafe();
    static long mangled = UNSAFE.allocateMemory(8) ^ KEY;

    static long address() {
        return mangled ^ KEY;
    }

    static void store(long value) {
        UNSAFE.putLong(address(), value);
    }

    public static void main(String[] arguments) {
        for (long i = 1; i <= 1_000_000; i++) {
            store(i);
        }
        System.out.println("counted to " + UNSAFE.getLong(address()));
    }

    static Unsafe findUnsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
