import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Finds and runs the tests, on the stock JDK. docs/contributing.md describes the kinds.
 *
 * <p>Arguments: test, sanitize or soak, the project's folder, the build folder, and parts of the paths to run.
 */
public class Runner {
    static final String VM_NAME = "Reprise for OpenJDK 64-Bit Server VM";
    static final int SHOWN_LINES = 40;

    record Mode(String name, String flags) {}

    static final List<Mode> MODES = List.of(
            new Mode("interpreted", "-Xint"),
            new Mode("baseline", "-XX:TieredStopAtLevel=3 -XX:CompileThresholdScaling=0"),
            new Mode("optimized", "-Xbatch -XX:CompileThresholdScaling=0.01 -XX:+VerifyIR"),
            new Mode("gc-stress", "-XX:CompileThresholdScaling=0.05 -XX:StressGC=997"),
            new Mode("deopt-stress", "-Xbatch -XX:CompileThresholdScaling=0.01 -XX:+DeoptimizeALot"),
            new Mode("portable", "-zero -XX:+UseLLVM -XX:CompileThresholdScaling=0.1"));

    record Result(int status, String output, String errors) {
        String complaint() {
            return status == 0 ? null : "exit status " + status + "\n" + output + errors;
        }
    }

    /** The check gives null if the test passes, and otherwise why not. */
    record Test(String name, Callable<String> check) {}

    static Path root;
    static Path build;
    static Path scratch;
    static List<String> filters;
    static int secondsAllowed;
    static boolean isSanitized;

    public static void main(String[] arguments) throws Exception {
        boolean isSoak = arguments[0].equals("soak");
        root = Path.of(arguments[1]);
        build = Path.of(arguments[2]);
        filters = List.of(arguments).subList(3, arguments.length);
        isSanitized = arguments[0].equals("sanitize");
        secondsAllowed = isSoak || isSanitized ? 3 * 3600 : 180;
        scratch = Files.createTempDirectory(build, "test-");
        int failed;
        try {
            requireOurVm();
            failed = runAll(isSoak ? scripts("tests/long") : quickTests());
        } finally {
            deleteTree(scratch);
        }
        System.exit(failed == 0 ? 0 : 1);
    }

    /** A launcher that is a link would run HotSpot, and every test would pass. */
    static void requireOurVm() throws Exception {
        Result result = execute(List.of(java(), "-XshowSettings:properties", "-version"));
        if (!result.errors().contains("java.vm.name = " + VM_NAME + "\n")) {
            throw new IllegalStateException("The image does not run Reprise:\n" + result.errors());
        }
    }

    static List<Test> quickTests() throws IOException {
        List<Test> tests = new ArrayList<>(scripts("tests/scripts"));
        for (Path source : find("tests/unit", ".c")) {
            String program = build.resolve("unit").resolve(baseName(source)).toString();
            tests.add(new Test(nameOf(source), () -> execute(List.of(program)).complaint()));
        }
        for (Path source : find("tests/java", ".java")) {
            tests.add(new Test(nameOf(source), () -> checkJava(source)));
        }
        return tests;
    }

    static List<Test> scripts(String folder) throws IOException {
        List<Test> tests = new ArrayList<>();
        for (Path script : find(folder, ".sh")) {
            List<String> command = List.of("bash", script.toString(), build.resolve("jdk").toString());
            tests.add(new Test(nameOf(script), () -> execute(command).complaint()));
        }
        return tests;
    }

    static int runAll(List<Test> tests) throws Exception {
        int failed = 0;
        try (var workers = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors())) {
            List<Future<String>> verdicts = tests.stream().map(test -> workers.submit(test.check())).toList();
            for (int i = 0; i < tests.size(); i++) {
                String complaint = verdicts.get(i).get();
                System.out.println((complaint == null ? "ok   " : "FAIL ") + tests.get(i).name());
                if (complaint != null) {
                    failed++;
                    complaint.lines().limit(SHOWN_LINES).forEach(line -> System.out.println("     " + line));
                }
            }
        }
        System.out.println((tests.size() - failed) + " passed, " + failed + " failed");
        return tests.isEmpty() ? 1 : failed;
    }

    static String checkJava(Path source) throws Exception {
        List<String> lines = Files.readAllLines(source);
        List<String> flags = words(String.join(" ", commentsAfter(lines, "// flags:")));
        Path classes = Files.createTempDirectory(scratch, baseName(source));
        String complaint = compile(source, classes, flags);
        if (complaint != null) {
            return complaint;
        }
        if (flags.contains("-XX:+WhiteBoxAPI")) {
            Path boot = Files.createDirectory(classes.resolve("boot"));
            Files.move(classes.resolve("jdk"), boot.resolve("jdk"));
            flags = Stream.concat(flags.stream(), Stream.of("-Xbootclasspath/a:" + boot)).toList();
        }
        List<String> expected = commentsAfter(lines, "// expect:");
        List<String> skipped = words(String.join(" ", commentsAfter(lines, "// skip:")));
        for (Mode mode : MODES.stream().filter(each -> !skipped.contains(each.name())).toList()) {
            List<String> command = new ArrayList<>(List.of(java(), "-ea", "-XX:+AbortOnCompilerCrash", "-cp", classes.toString()));
            command.addAll(1, words(mode.flags()));
            command.addAll(flags);
            command.add(baseName(source));
            Result result = execute(command);
            List<String> printed = result.output().lines().map(String::strip).toList();
            if (mode == MODES.getFirst() && expected.isEmpty()) {
                expected = printed;
            }
            complaint = result.status() != 0 ? result.complaint() : difference(expected, printed);
            if (complaint != null) {
                return mode.name() + " (" + mode.flags() + "): " + complaint;
            }
        }
        return null;
    }

    static String compile(Path source, Path classes, List<String> flags) {
        List<String> options = new ArrayList<>(List.of("-nowarn", "-proc:none", "-d", classes.toString()));
        flags.stream().filter(flag -> flag.matches("--add-(exports|modules)=.*")).forEach(options::add);
        if (flags.contains("-XX:+WhiteBoxAPI")) {
            options.addAll(List.of("-sourcepath", root.resolve("tests/library").toString()));
        }
        if (flags.contains("--enable-preview")) {
            options.addAll(List.of("--enable-preview", "-source", "25"));
        }
        options.add(source.toString());
        var messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, messages, messages, options.toArray(String[]::new));
        return status == 0 ? null : messages.toString(StandardCharsets.UTF_8);
    }

    static String difference(List<String> expected, List<String> printed) {
        for (int i = 0; i < Math.max(expected.size(), printed.size()); i++) {
            String wanted = i < expected.size() ? expected.get(i) : "(no more lines)";
            String found = i < printed.size() ? printed.get(i) : "(no more lines)";
            if (!wanted.equals(found)) {
                return "line " + (i + 1) + "\nexpected: " + wanted + "\nprinted:  " + found;
            }
        }
        return null;
    }

    static Result execute(List<String> command) throws Exception {
        Path folder = Files.createTempDirectory(scratch, "run");
        Path output = Files.createTempFile(scratch, "output", null);
        Path errors = Files.createTempFile(scratch, "errors", null);
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile())
                .redirectOutput(output.toFile()).redirectError(errors.toFile());
        builder.environment().put("STOCK_JDK", System.getProperty("java.home"));
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"));
        Process process = builder.start();
        process.getOutputStream().close();
        if (!process.waitFor(secondsAllowed, TimeUnit.SECONDS)) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().waitFor();
            return new Result(-1, "stopped after " + secondsAllowed + " seconds\n" + text(output), text(errors));
        }
        return new Result(process.exitValue(), text(output), text(errors));
    }

    static String text(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    static List<String> commentsAfter(List<String> lines, String marker) {
        return lines.stream().filter(line -> line.contains(marker))
                .map(line -> line.substring(line.indexOf(marker) + marker.length()).strip()).toList();
    }

    static List<String> words(String text) {
        return text.isBlank() ? List.of() : List.of(text.strip().split("\\s+"));
    }

    static List<Path> find(String folder, String suffix) throws IOException {
        if (!Files.isDirectory(root.resolve(folder))) {
            return List.of();
        }
        try (Stream<Path> files = Files.walk(root.resolve(folder))) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .filter(file -> filters.isEmpty() || filters.stream().anyMatch(nameOf(file)::contains))
                    .filter(Runner::applies).sorted().toList();
        }
    }

    static boolean applies(Path test) {
        try {
            List<String> reasons = isSanitized ? commentsAfter(Files.readAllLines(test), "not sanitized:") : List.of();
            reasons.forEach(reason -> System.out.println("skip " + nameOf(test) + ": " + reason));
            return reasons.isEmpty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void deleteTree(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    static String java() {
        return build.resolve("jdk/bin/java").toString();
    }

    static String nameOf(Path file) {
        return root.relativize(file).toString();
    }

    static String baseName(Path file) {
        return file.getFileName().toString().replaceFirst("\\.[^.]*$", "");
    }
}
