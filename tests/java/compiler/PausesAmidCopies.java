// flags: -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI -XX:CompileThresholdScaling=1
// skip: portable

import java.lang.reflect.Method;
import java.util.Arrays;

/** A loop of few iterations, each a long copy, does not keep other threads waiting for a pause until it ends. */
public class PausesAmidCopies {
    static volatile boolean hasStarted;
    static volatile boolean shouldStop;

    static void copy(byte[] source, byte[] target, int times) {
        for (int i = 0; i < times && !shouldStop; i++) {
            System.arraycopy(source, 0, target, 0, source.length);
            hasStarted = true;
        }
    }

    public static void main(String[] arguments) throws Exception {
        Method copy = PausesAmidCopies.class.getDeclaredMethod("copy", byte[].class, byte[].class, int.class);
        byte[] source = new byte[32 << 20];
        byte[] target = new byte[source.length];
        copy(new byte[1], target, 100);
        for (int level = 1; level <= 3; level++) {
            if (level <= Levels.highest()) {
                Levels.compile(copy, level);
            }
            hasStarted = false;
            shouldStop = false;
            Thread copier = Thread.ofPlatform().start(() -> copy(source, target, 1500));
            while (!hasStarted) {
                Thread.yield();
            }
            System.out.println(Arrays.toString(copier.getStackTrace()).contains("PausesAmidCopies.copy("));
            shouldStop = true;
            copier.join();
        }
        // expect: true
        // expect: true
        // expect: true
    }
}
