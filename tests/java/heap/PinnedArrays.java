import java.util.Arrays;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** The compression library works on arrays in place while another thread keeps collecting. */
public class PinnedArrays {
    static volatile boolean done;
    static Object sink;

    public static void main(String[] args) throws Exception {
        Thread collector = Thread.ofPlatform().start(() -> {
            for (int i = 1; !done; i++) {
                sink = new byte[100_000];
                if (i % 500 == 0) System.gc();
            }
        });
        byte[] pattern = new byte[100_000];
        Random random = new Random(2);
        for (int i = 0; i < pattern.length; i++) pattern[i] = (byte) random.nextInt(8);
        try (Deflater deflater = new Deflater(); Inflater inflater = new Inflater()) {
            for (int round = 0; round < 15; round++) {
                byte[] packed = new byte[pattern.length];
                byte[] unpacked = new byte[pattern.length];
                deflater.reset();
                deflater.setInput(pattern.clone());
                deflater.finish();
                inflater.reset();
                inflater.setInput(packed, 0, deflater.deflate(packed));
                inflater.inflate(unpacked);
                if (!Arrays.equals(pattern, unpacked)) throw new AssertionError("round " + round);
            }
        } finally {
            done = true;
        }
        collector.join();
    }
}
