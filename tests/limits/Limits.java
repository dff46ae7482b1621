import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs programs that are as large as the specification lets them be. Each argument is Group.case=size, and each case
 * checks its own answer. A line for each gives its seconds, and the most that the process has had resident.
 */
public class Limits {
    public static void main(String[] arguments) throws Throwable {
        for (String argument : arguments) {
            String[] parts = argument.split("[.=]");
            long start = System.nanoTime();
            try {
                Class.forName(parts[0]).getDeclaredMethod(parts[1], int.class).invoke(null, Integer.parseInt(parts[2]));
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
            System.out.printf("%-36s %7.2f s %6d MB%n", argument, (System.nanoTime() - start) / 1e9, peakMegabytes());
            if (peakMegabytes() > Integer.getInteger("megabytes", Integer.MAX_VALUE)) {
                throw new AssertionError(argument + " took too much memory");
            }
        }
    }

    static long peakMegabytes() throws IOException {
        String line = Files.readAllLines(Path.of("/proc/self/status")).stream().filter(each -> each.startsWith("VmHWM"))
                .findFirst().orElseThrow();
        return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
    }

    static void check(Object expected, Object found) {
        if (!expected.equals(found)) {
            throw new AssertionError("expected " + expected + ", but found " + found);
        }
    }
}
