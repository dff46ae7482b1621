import java.io.InputStream;
import java.util.Arrays;
import java.util.Random;
import java.util.TreeSet;

/** Whatever is wrong with a class file, defining and linking it ends in a LinkageError or succeeds. */
public class DamagedClassFiles extends ClassLoader {
    record Sample(int count, String name) implements Comparable<Sample> {
        static final long LIMIT = 1L << 40;

        @Override
        public int compareTo(Sample other) {
            try {
                for (int i = 0; i < count; i++) {
                    if (name.charAt(i) != other.name.charAt(i))
                        return switch (i) { case 0 -> 1; case 1 -> 2; case 900 -> 3; default -> (int) (LIMIT / i); };
                }
                return ((java.util.function.IntSupplier) () -> count).getAsInt();
            } catch (RuntimeException e) {
                return -1;
            }
        }
    }

    static String outcome(byte[] bytes) {
        try {
            new DamagedClassFiles().defineClass(null, bytes, 0, bytes.length).getDeclaredFields();
            return "accepted";
        } catch (LinkageError | SecurityException e) {
            return e.getClass().getSimpleName();
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] whole;
        try (InputStream input = Sample.class.getResourceAsStream("DamagedClassFiles$Sample.class")) {
            whole = input.readAllBytes();
        }
        System.out.println(outcome(whole)); // expect: accepted

        TreeSet<String> outcomes = new TreeSet<>();
        for (int length = 0; length < whole.length; length += 7)
            outcomes.add(outcome(Arrays.copyOf(whole, length)));
        outcomes.add(outcome(Arrays.copyOf(whole, whole.length + 1)));
        System.out.println(outcomes); // expect: [ClassFormatError]

        byte[] newer = whole.clone();
        newer[7]++;
        System.out.println(outcome(newer)); // expect: UnsupportedClassVersionError

        Random random = new Random(1);
        for (int i = 0; i < Integer.getInteger("rounds", 600); i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(random.nextBoolean() ? 256 : 20);
            outcomes.add(outcome(damaged));
        }
        System.out.println(outcomes.contains("VerifyError") && outcomes.contains("accepted")); // expect: true
    }
}
