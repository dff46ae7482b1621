import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs other people's programs on HotSpot and on Reprise. docs/compatibility.md says how to add one. */
public class Ecosystem {
    static final String USAGE = """
            usage: ./dev ecosystem [OPTION...] [NAME...]

              --quick        only the programs that CI runs
              --seconds=N    how long servers are kept under load (300)
              --flags=TEXT   give these options to every Reprise process
              --reuse        take HotSpot's results from the last run, where there are any
            """;
    static final String DEPENDENCY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
    static final int MINUTES_ALLOWED = 60;
    static final int SHOWN_LINES = 20;
    static final Path STOCK_JDK = Path.of(System.getProperty("java.home"));

    /** A folder with a run.sh, and where its files are made. */
    record Program(String name, Path source, Path work) {
        List<String> directives(String key) throws IOException {
            String marker = "# " + key + ":";
            return lines(source.resolve("run.sh")).stream().filter(line -> line.startsWith(marker))
                    .map(line -> line.substring(marker.length()).strip()).toList();
        }
    }

    record Outcome(int status, double seconds, double megabytes, List<String> answers, Path errors) {}

    static Path programs;
    static Path build;
    static boolean isQuick;
    static boolean reusesHotSpot;
    static int loadSeconds = 300;
    static String flags = "";

    public static void main(String[] arguments) throws Exception {
        programs = Path.of(arguments[0], "tests/ecosystem");
        build = Path.of(arguments[1]);
        List<Program> chosen = choose(parseOptions(List.of(arguments).subList(2, arguments.length)));
        int failed = 0;
        System.out.printf("     %-20s %8s %26s %24s%n", "", "answers", "seconds: HotSpot, Reprise", "MB: HotSpot, Reprise");
        for (Program program : chosen) {
            failed += compare(program) ? 0 : 1;
        }
        System.out.println((chosen.size() - failed) + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }

    static List<String> parseOptions(List<String> arguments) {
        List<String> names = new ArrayList<>();
        for (String argument : arguments) {
            if (argument.equals("--quick")) {
                isQuick = true;
            } else if (argument.equals("--reuse")) {
                reusesHotSpot = true;
            } else if (argument.matches("--seconds=[0-9]{1,6}")) {
                loadSeconds = Integer.parseInt(argument.substring("--seconds=".length()));
            } else if (argument.startsWith("--flags=")) {
                flags = argument.substring("--flags=".length());
            } else if (Files.exists(programs.resolve(argument).resolve("run.sh"))) {
                names.add(argument);
            } else {
                System.err.print((argument.equals("--help") ? "" : "No such option or program: " + argument + "\n") + USAGE);
                System.exit(2);
            }
        }
        return names;
    }

    static List<Program> choose(List<String> names) throws IOException {
        List<Program> chosen = new ArrayList<>();
        for (Path script : filesIn(programs, "run.sh")) {
            String name = script.getParent().getFileName().toString();
            var program = new Program(name, script.getParent(), build.resolve("ecosystem").resolve(name));
            if ((names.isEmpty() || names.contains(name)) && (!isQuick || !program.directives("quick").isEmpty())) {
                chosen.add(program);
            }
        }
        return chosen;
    }

    /** Builds the program, and has HotSpot give the right answers. */
    static void prepare(Program program, boolean reusesAnswers) throws Exception {
        compile(program);
        if (!reusesAnswers || !Files.exists(program.work().resolve("hotspot.usage"))) {
            run(program, "hotspot", STOCK_JDK, "");
        }
    }

    static void runOnReprise(Program program, String options) throws Exception {
        run(program, "reprise", build.resolve("jdk"), options);
    }

    static boolean compare(Program program) throws Exception {
        prepare(program, reusesHotSpot);
        runOnReprise(program, flags);
        Outcome theirs = outcome(program, "hotspot");
        Outcome ours = outcome(program, "reprise");
        List<String> complaints = complaints(program, theirs, ours);
        System.out.printf("%-4s %-20s %8d %10.1f %7.1f %6.2fx %9.0f %6.0f %6.2fx%n", complaints.isEmpty() ? "ok" : "FAIL",
                program.name(), ours.answers().size(), theirs.seconds(), ours.seconds(), ours.seconds() / theirs.seconds(),
                theirs.megabytes(), ours.megabytes(), ours.megabytes() / theirs.megabytes());
        complaints.stream().limit(SHOWN_LINES).forEach(line -> System.out.println("     " + line));
        ours.answers().stream().filter(line -> line.startsWith("measured "))
                .forEach(line -> System.out.println("     Reprise " + line));
        theirs.answers().stream().filter(line -> line.startsWith("measured "))
                .forEach(line -> System.out.println("     HotSpot " + line));
        return complaints.isEmpty();
    }

    /** The answers must be the same, but for measurements, tests that fail on HotSpot alone, and listed exceptions. */
    static List<String> complaints(Program program, Outcome theirs, Outcome ours) throws IOException {
        for (Outcome outcome : List.of(theirs, ours)) {
            if (outcome.status() != 0 || outcome.answers().isEmpty()) {
                List<String> errors = lines(outcome.errors());
                List<String> last = errors.subList(Math.max(0, errors.size() - SHOWN_LINES + 1), errors.size());
                return Stream.concat(Stream.of("exit status " + outcome.status() + "; see " + outcome.errors()), last.stream())
                        .toList();
            }
        }
        List<String> excused = program.directives("differs");
        return Stream.concat(
                onlyIn(theirs, ours).filter(line -> !line.startsWith("failed ")).map(line -> "HotSpot alone: " + line),
                onlyIn(ours, theirs).map(line -> "Reprise alone: " + line))
                .filter(line -> excused.stream().noneMatch(line::contains)).toList();
    }

    static Stream<String> onlyIn(Outcome one, Outcome other) {
        Set<String> others = new HashSet<>(other.answers());
        return one.answers().stream().filter(line -> !others.contains(line) && !line.startsWith("measured "));
    }

    /** The class path of what the program needs. Maven runs only when that has changed. */
    static String resolve(Program program) throws Exception {
        List<String> needs = program.directives("needs");
        if (needs.isEmpty()) {
            return "";
        }
        String project = """
                <project xmlns="http://maven.apache.org/POM/4.0.0">
                <modelVersion>4.0.0</modelVersion><groupId>ecosystem</groupId><artifactId>%s</artifactId><version>1</version>
                <dependencies>
                %s</dependencies>
                </project>
                """.formatted(program.name(), needs.stream().map(Ecosystem::dependency).collect(Collectors.joining()));
        Path pom = program.work().resolve("pom.xml");
        Path libraries = program.work().resolve("libraries");
        if (!Files.exists(libraries) || !Files.readString(pom).equals(project)) {
            Files.deleteIfExists(libraries);
            Files.writeString(pom, project);
            require(List.of("mvn", "--batch-mode", "--quiet", "--file", pom.toString(), DEPENDENCY_GOAL,
                    "-Dmdep.outputFile=" + libraries));
        }
        return Files.readString(libraries).strip();
    }

    static String dependency(String coordinates) {
        String[] parts = coordinates.split(":");
        return "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>%s</dependency>\n"
                .formatted(parts[0], parts[1], parts[2], parts.length > 3 ? "<classifier>" + parts[3] + "</classifier>" : "");
    }

    static void compile(Program program) throws Exception {
        Files.createDirectories(program.work());
        String libraries = resolve(program);
        List<Path> sources = new ArrayList<>(filesIn(program.source(), ".java"));
        sources.removeIf(source -> !source.getParent().equals(program.source()));
        program.directives("uses").forEach(name -> sources.add(programs.resolve("shared").resolve(name)));
        if (sources.isEmpty()) {
            return;
        }
        List<String> command = new ArrayList<>(List.of(STOCK_JDK.resolve("bin/javac").toString(), "-nowarn", "-parameters",
                "-J-XX:TieredStopAtLevel=1", "-proc:full", "-cp", libraries, "-d", emptied(program.work().resolve("classes")).toString()));
        sources.forEach(source -> command.add(source.toString()));
        require(command);
    }

    static void require(List<String> command) throws Exception {
        if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
            System.err.println(command.getFirst() + " failed");
            System.exit(1);
        }
    }

    /** GNU time gives the resident size of the largest process. */
    static void run(Program program, String vm, Path image, String options) throws Exception {
        String libraries = resolve(program);
        Path usage = program.work().resolve(vm + ".usage");
        var builder = new ProcessBuilder("time", "--quiet", "--format=%x %e %M", "--output=" + usage, "bash",
                program.source().resolve("run.sh").toString());
        builder.directory(emptied(program.work().resolve(vm)).toFile());
        builder.redirectOutput(program.work().resolve(vm + ".answers").toFile());
        builder.redirectError(program.work().resolve(vm + ".errors").toFile());
        Map<String, String> environment = builder.environment();
        environment.keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"));
        environment.putAll(Map.of("JAVA_HOME", image.toString(), "PATH", image.resolve("bin") + ":" + System.getenv("PATH"),
                "LIBRARIES", libraries, "CLASSPATH", program.work().resolve("classes") + ":" + libraries,
                "SOURCES", program.source().toString(), "LOAD_SECONDS", String.valueOf(loadSeconds), "LC_ALL", "C.UTF-8"));
        if (!options.isEmpty()) {
            environment.put("JAVA_TOOL_OPTIONS", options);
        }
        Process process = builder.start();
        process.getOutputStream().close();
        if (!awaitOrKill(process) || process.exitValue() != 0) {
            String measured = Files.readString(usage).replaceFirst("^[0-9]+", "");
            Files.writeString(usage, process.exitValue() + (measured.isBlank() ? " NaN NaN" : measured));
        }
    }

    /** False if it hung. Its VMs then print their threads first. */
    static boolean awaitOrKill(Process process) throws Exception {
        if (process.waitFor(MINUTES_ALLOWED, TimeUnit.MINUTES)) {
            return true;
        }
        List<ProcessHandle> family = Stream.concat(process.descendants(), Stream.of(process.toHandle())).toList();
        for (ProcessHandle member : family) {
            if (member.info().command().orElse("").endsWith("/java")) {
                new ProcessBuilder("kill", "-QUIT", String.valueOf(member.pid())).start().waitFor();
            }
        }
        process.waitFor(10, TimeUnit.SECONDS);
        family.forEach(ProcessHandle::destroyForcibly);
        process.waitFor();
        return false;
    }

    static Outcome outcome(Program program, String vm) throws IOException {
        String[] usage = Files.readString(program.work().resolve(vm + ".usage")).strip().split(" ");
        return new Outcome(Integer.parseInt(usage[0]), Double.parseDouble(usage[1]), Double.parseDouble(usage[2]) / 1024,
                lines(program.work().resolve(vm + ".answers")), program.work().resolve(vm + ".errors"));
    }

    static Path emptied(Path folder) throws IOException {
        Files.createDirectories(folder);
        for (Path file : filesIn(folder, "").stream().sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(file);
        }
        return Files.createDirectories(folder);
    }

    static List<Path> filesIn(Path folder, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
        }
    }

    static List<String> lines(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8).lines().toList();
    }
}
