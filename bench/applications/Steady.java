package applications;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;

/**
 * Steady NAME SECONDS: repeats one program's work. Prints its answer, then the median milliseconds of a repetition
 * in the last third, and the whole process's mean processor time for one.
 */
public class Steady {
    static List<String> words(int count) {
        return new Random(1).doubles(count).mapToObj(x -> Integer.toString((int) Math.pow(40_000, x) * 977, 36)).toList();
    }

    static double processorMilliseconds() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    }

    public static void main(String[] args) throws Exception {
        Callable<Long> work = switch (args[0]) {
            case "spring" -> new Web();
            case "lucene" -> new Search();
            case "h2" -> new Database();
            case "jackson" -> new Json();
            case "netty" -> new Pipeline();
            case "scalac" -> new Scala();
            default -> throw new IllegalArgumentException("no program named " + args[0]);
        };
        long answer = work.call();
        long budget = (long) (Double.parseDouble(args[1]) * 1e9);
        List<Double> times = new ArrayList<>();
        double processorBefore = 0;
        for (long start = System.nanoTime(); times.isEmpty() || System.nanoTime() - start < budget; ) {
            if (times.isEmpty()) processorBefore = processorMilliseconds();
            long before = System.nanoTime();
            if (work.call() != answer) throw new AssertionError("the answer changed between repetitions");
            if (before - start >= budget * 2 / 3) times.add((System.nanoTime() - before) / 1e6);
        }
        times.sort(null);
        double processor = (processorMilliseconds() - processorBefore) / times.size();
        System.out.println(answer + " " + times.get(times.size() / 2) + " " + processor);
        System.exit(0);
    }
}
