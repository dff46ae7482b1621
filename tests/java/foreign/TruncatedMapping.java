import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** Touching a mapped file past its new end throws InternalError, though perhaps a little later. */
public class TruncatedMapping {
    static final int SIZE = 1 << 16;
    static long sum;

    static String attempt(Consumer<ByteBuffer> access, ByteBuffer buffer) {
        try {
            access.accept(buffer);
            Thread.yield();
            return "fine";
        } catch (InternalError e) {
            return "fault";
        }
    }

    static void check(Consumer<ByteBuffer> access, ByteBuffer whole, ByteBuffer truncated) {
        for (int i = 0; i < 500; i++) access.accept(whole);
        System.out.println(attempt(access, truncated) + " " + attempt(access, whole));
    }

    public static void main(String[] args) throws Exception {
        var path = Files.createTempFile("mapped", null);
        try (var file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer truncated = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            file.truncate(0);
            ByteBuffer whole = ByteBuffer.allocateDirect(SIZE);
            byte[] bytes = new byte[SIZE];
            check(buffer -> sum += buffer.getLong(8192), whole, truncated); // expect: fault fine
            check(buffer -> buffer.putShort(4097, (short) 300), whole, truncated); // expect: fault fine
            check(buffer -> sum += (long) buffer.getDouble(16), whole, truncated); // expect: fault fine
            check(buffer -> buffer.get(0, bytes), whole, truncated); // expect: fault fine
            check(buffer -> buffer.put(0, bytes), whole, truncated); // expect: fault fine
            check(buffer -> sum += buffer.slice(0, 256).mismatch(whole.slice(0, 256)), whole, truncated); // expect: fault fine
        }
    }
}
