// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import jdk.internal.misc.Unsafe;

/** A shift's count that becomes a constant too late to be folded is still taken modulo 64 in an address. */
public class LateShiftCounts {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final byte[] BYTES = new byte[256];

    static int read(long row) {
        int count = -61;
        for (int i = 0; i < 1; i++) {
            count++;
        }
        return UNSAFE.getByte(BYTES, Unsafe.ARRAY_BYTE_BASE_OFFSET + (row << count));
    }

    public static void main(String[] arguments) {
        BYTES[48] = 1;
        int total = 0;
        for (int i = 0; i < 20_000; i++) {
            total += read(3);
        }
        System.out.println(total); // expect: 20000
    }
}
