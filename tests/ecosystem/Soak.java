import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import jdk.jfr.consumer.RecordingFile;

/**
 * Runs the ecosystem programs in turn, under stress, with a recording and an agent, while one server runs throughout.
 *
 * <p>Arguments: the project's folder, the build folder, the minutes, and perhaps the names of programs.
 */
public class Soak {
    static final String COLLECTING = "-XX:StressGC=20011 -XX:DeoptimizeALotInterval=500";
    static final String VERIFYING = "-XX:+VerifyHeap -XX:DeoptimizeALotInterval=2000";

    /** StressGC switches the allocation buffers off, so the verifier gets runs without it too. */
    static final String BOTH = VERIFYING + " -XX:StressGC=400009";

    /** The verifier traces the whole heap twice in each collection, so a larger program would take all of its time. */
    static final int MOST_VERIFIED_MEGABYTES = 700;

    static Path folder;
    static String commonFlags;
    static int failures;

    public static void main(String[] arguments) throws Exception {
        Ecosystem.programs = Path.of(arguments[0], "tests/ecosystem");
        Ecosystem.build = Path.of(arguments[1]);
        Duration length = Duration.ofSeconds((long) (Double.parseDouble(arguments[2]) * 60));
        List<String> names = List.of(arguments).subList(3, arguments.length);
        folder = Ecosystem.emptied(Ecosystem.build.resolve("soak"));
        commonFlags = commonFlags();

        List<Ecosystem.Program> programs = new ArrayList<>();
        for (Ecosystem.Program program : Ecosystem.choose(names)) {
            if (!names.isEmpty() || program.directives("soak").isEmpty()) {
                programs.add(program);
                Ecosystem.prepare(program, true);
            }
        }
        try (var server = new SoakServer(folder, commonFlags + " " + BOTH + " -XX:DeoptimizeALotInterval=20000", length)) {
            runInTurn(programs, length);
            report("the server", server.finish());
        }
        report("what was left", inspectFiles());
        System.out.println(failures + " failed");
        System.exit(failures == 0 ? 0 : 1);
    }

    static String commonFlags() throws IOException {
        return String.join(" ", "-XX:+DeoptimizeALot -XX:+AbortOnCompilerCrash -XX:CompileThresholdScaling=0.3",
                "-XX:ParallelGCThreads=" + 4 * Runtime.getRuntime().availableProcessors(),
                "'-XX:ErrorFile=" + Files.createDirectory(folder.resolve("crashes")) + "/hs_err_%p.log'",
                "'-XX:StartFlightRecording=settings=profile,maxsize=20m,filename=" + Files.createDirectory(folder.resolve("recordings")) + "'",
                "-Xlog:jfr+startup=off", "'-javaagent:" + buildAgent() + "'");
    }

    static Path buildAgent() throws IOException {
        Path classes = folder.resolve("agent");
        Path jar = folder.resolve("agent.jar");
        Path manifest = Files.writeString(folder.resolve("manifest"), "Premain-Class: Meddler\nCan-Retransform-Classes: true\n");
        runTool("javac", "-d", classes.toString(), Ecosystem.programs.resolve("shared/Meddler.java").toString());
        runTool("jar", "--create", "--file", jar.toString(), "--manifest", manifest.toString(), "-C", classes.toString(), ".");
        return jar;
    }

    static void runTool(String name, String... arguments) {
        if (ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments) != 0) {
            throw new IllegalStateException(name + " failed");
        }
    }

    /** The verifier is on from the start until half of the time has passed. */
    static void runInTurn(List<Ecosystem.Program> programs, Duration length) throws Exception {
        Instant start = Instant.now();
        for (int run = 0; Instant.now().isBefore(start.plus(length)); run++) {
            Ecosystem.Program program = programs.get(run % programs.size());
            boolean isVerifying = Instant.now().isBefore(start.plus(length.dividedBy(2)));
            Ecosystem.Outcome theirs = Ecosystem.outcome(program, "hotspot");
            if (isVerifying && theirs.megabytes() > MOST_VERIFIED_MEGABYTES) {
                continue;
            }
            String stress = !isVerifying ? COLLECTING : (run % programs.size() + run / programs.size()) % 2 == 0 ? BOTH : VERIFYING;
            Ecosystem.runOnReprise(program, commonFlags + " " + stress);
            Ecosystem.Outcome ours = Ecosystem.outcome(program, "reprise");
            List<String> complaints = Ecosystem.complaints(program, theirs, ours);
            if (!complaints.isEmpty()) {
                Files.copy(ours.errors(), folder.resolve(program.name() + "." + run + ".errors"));
            }
            report("%-20s %5.0f s %5.0f MB, until minute %2d: %s".formatted(program.name(), ours.seconds(), ours.megabytes(),
                    Duration.between(start, Instant.now()).toMinutes(), stress), complaints);
        }
    }

    /** A process that crashed may be one that its program never missed. One that was killed leaves an empty recording. */
    static List<String> inspectFiles() throws IOException {
        List<String> complaints = new ArrayList<>();
        Ecosystem.filesIn(folder.resolve("crashes"), ".log").forEach(report -> complaints.add("a crash: " + report));
        long events = 0;
        for (Path file : Ecosystem.filesIn(folder.resolve("recordings"), ".jfr")) {
            try {
                events += Files.size(file) == 0 ? 0 : countEvents(file);
                Files.delete(file);
            } catch (IOException | RuntimeException e) {
                complaints.add(file + ": " + e);
            }
        }
        System.out.println("     the recordings hold " + events + " events");
        return events > 0 ? complaints : List.of("nothing was recorded");
    }

    static long countEvents(Path file) throws IOException {
        long count = 0;
        try (var recording = new RecordingFile(file)) {
            for (; recording.hasMoreEvents(); count++) {
                recording.readEvent();
            }
        }
        return count;
    }

    static void report(String subject, List<String> complaints) {
        failures += complaints.isEmpty() ? 0 : 1;
        System.out.println((complaints.isEmpty() ? "ok   " : "FAIL ") + subject);
        complaints.stream().limit(Ecosystem.SHOWN_LINES).forEach(line -> System.out.println("     " + line));
    }
}
