import java.io.File;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the test classes of the class path's tests jar, and prints each class's count and each failure. The variable
 * ONLY narrows that to the classes whose names match a pattern. The arguments are patterns to leave out.
 */
public class Suite implements TestExecutionListener {
    static final PrintStream ANSWERS = System.out;

    int count;

    @Override
    public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
        count += test.isTest() ? 1 : 0;
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            ANSWERS.println("failed " + test.getUniqueId());
            System.err.println("failed " + test.getUniqueId());
            result.getThrowable().ifPresent(Throwable::printStackTrace);
        }
    }

    static List<String> testClasses() throws Exception {
        String path = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.endsWith("-tests.jar")).findFirst().orElseThrow();
        try (var jar = new JarFile(path)) {
            return jar.stream().map(JarEntry::getName).filter(name -> name.matches("[^$]*Test\\.class"))
                    .map(name -> name.replace(".class", "").replace('/', '.')).sorted().toList();
        }
    }

    public static void main(String[] leftOut) throws Exception {
        System.setOut(System.err);
        Launcher launcher = LauncherFactory.create();
        String only = System.getenv().getOrDefault("ONLY", ".*");
        int total = 0;
        for (String name : testClasses()) {
            if (!name.matches(only) || Arrays.stream(leftOut).anyMatch(name::matches)) {
                continue;
            }
            var suite = new Suite();
            long start = System.nanoTime();
            launcher.execute(LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(name)).build(),
                    suite);
            System.err.println("took " + (System.nanoTime() - start) / 1_000_000 + " ms: " + name);
            ANSWERS.println("ran " + suite.count + " of " + name);
            total += suite.count;
        }
        ANSWERS.println("measured " + total + " tests");
        System.exit(0);
    }
}
