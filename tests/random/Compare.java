import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/**
 * Compare SUPPORT_SOURCE FOLDER FIRST_SEED COUNT: generates programs into the folder, and checks that every
 * level of this VM gives the interpreter's answers. A program that fails stays in the folder.
 */
public class Compare {
    static final int BATCH = 100;
    static final String EARLY = "-Xbatch -XX:CompileThresholdScaling=0.01 -XX:+VerifyIR -XX:+AbortOnCompilerCrash";
    static final List<String> MODES = List.of(EARLY, EARLY + " -XX:StressGC=97", EARLY + " -XX:CPULevel=x86-64",
            "-XX:TieredStopAtLevel=2 -XX:CompileThresholdScaling=0");

    static List<String> run(String flags, Path folder, int first, int count) throws IOException {
        var command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of(flags.split(" ")));
        command.addAll(List.of("-cp", folder.toString(), "Support", "" + first, "" + count));
        return new ProcessBuilder(command).redirectErrorStream(true).start().inputReader().lines().toList();
    }

    static void generate(Path support, Path folder, int first, int count) throws IOException {
        var arguments = new ArrayList<>(List.of("-nowarn", "-proc:none", "-d", folder.toString(), support.toString()));
        for (int seed = first; seed < first + count; seed++) {
            String text = new Generator(seed).program("P" + seed);
            arguments.add(Files.writeString(folder.resolve("P" + seed + ".java"), text).toString());
        }
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("a generated program does not compile");
        }
    }

    static boolean agrees(Path folder, int first, int count) throws IOException {
        List<String> expected = run("-Xint", folder, first, count);
        for (String flags : MODES) {
            List<String> printed = new ArrayList<>(run(flags, folder, first, count));
            if (expected.size() == count && printed.equals(expected)) continue;
            printed.removeIf(expected::contains);
            System.out.println(folder + " differs with " + flags);
            printed.stream().limit(12).forEach(System.out::println);
            return false;
        }
        return true;
    }

    public static void main(String[] args) throws IOException {
        int end = Integer.parseInt(args[2]) + Integer.parseInt(args[3]);
        int failures = 0;
        for (int first = Integer.parseInt(args[2]); first < end; first += BATCH) {
            int count = Math.min(BATCH, end - first);
            Path folder = Files.createDirectories(Path.of(args[1], "from" + first));
            generate(Path.of(args[0]), folder, first, count);
            if (!agrees(folder, first, count)) {
                failures++;
                continue;
            }
            try (var files = Files.list(folder)) {
                for (Path file : files.toList()) Files.delete(file);
            }
            Files.delete(folder);
        }
        System.out.println(args[3] + " programs, " + failures + " batches with a difference");
        System.exit(failures == 0 ? 0 : 1);
    }
}
