import java.lang.ref.Reference;

/** A large array counts as used for as long as it lives, also while it is kept young. */
public class LargeSurvivors {
    static final int SIZE = 24 << 20;

    static byte[] garbage;

    public static void main(String[] arguments) {
        Runtime runtime = Runtime.getRuntime();
        byte[] large = new byte[SIZE];
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 1000; i++) {
            garbage = new byte[20_000];
            least = Math.min(least, runtime.totalMemory() - runtime.freeMemory());
        }
        Reference.reachabilityFence(large);
        System.out.println(least >= SIZE); // expect: true
    }
}
