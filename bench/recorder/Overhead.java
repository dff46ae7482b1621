import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/**
 * Overhead WORKLOAD ROUNDS: what a recording adds to a workload's processor time, all threads together. One
 * process takes turns with none and with each of the settings, so that the machine's moods cancel out.
 */
public class Overhead {
    static final List<String> SETTINGS = List.of("default", "profile");
    static final OperatingSystemMXBean SYSTEM = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    /** Longer than a second, so that it includes a flush and the periodic events. */
    static double costOf(Callable<Long> workload) throws Exception {
        workload.call();
        long before = SYSTEM.getProcessCpuTime();
        int count = 0;
        for (long end = System.nanoTime() + 1_100_000_000; System.nanoTime() < end; count++) {
            workload.call();
        }
        return (double) (SYSTEM.getProcessCpuTime() - before) / count;
    }

    static double costWith(String settings, Callable<Long> workload) throws Exception {
        try (Recording recording = new Recording(Configuration.getConfiguration(settings))) {
            recording.start();
            return costOf(workload);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Callable<Long> workload = Workloads.named(arguments[0]);
        int rounds = Integer.parseInt(arguments[1]);
        double[][] ratios = new double[SETTINGS.size()][rounds];
        costWith("profile", workload);
        for (int round = 0; round < rounds; round++) {
            double first = costWith(SETTINGS.get(0), workload);
            double plain = costOf(workload);
            ratios[0][round] = first / plain;
            ratios[1][round] = costWith(SETTINGS.get(1), workload) / plain;
        }
        System.out.printf("%-12s", arguments[0]);
        for (int i = 0; i < ratios.length; i++) {
            Arrays.sort(ratios[i]);
            System.out.printf("  %s %.3f", SETTINGS.get(i), ratios[i][rounds / 2]);
        }
        System.out.println();
    }
}
