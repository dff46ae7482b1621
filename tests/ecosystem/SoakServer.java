import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The Spring Boot application under a steady load for the whole soak. It must answer rightly, and must not grow. */
class SoakServer implements AutoCloseable {
    static final int SAMPLES = 40;
    static final int REQUESTS_A_SECOND = 20;

    record Sample(long megabytes, long threads, long files) {}

    private final Path folder;
    private final String classPath;
    private final Process server;
    private final FutureTask<List<Sample>> load;

    SoakServer(Path soakFolder, String flags, Duration length) throws Exception {
        Ecosystem.Program program = Ecosystem.choose(List.of("spring-boot")).getFirst();
        Ecosystem.compile(program);
        folder = Files.createDirectory(soakFolder.resolve("server"));
        classPath = program.work().resolve("classes") + ":" + Ecosystem.resolve(program);
        ProcessBuilder builder = command("server.log", "java", "-cp", classPath, "shop.Shop", "--server.address=127.0.0.1",
                "--server.port=0", "--spring.jpa.open-in-view=false");
        builder.environment().put("JAVA_TOOL_OPTIONS", flags);
        server = builder.start();
        load = new FutureTask<>(() -> keepUnderLoad(length));
        Thread.ofPlatform().daemon().start(load);
    }

    private ProcessBuilder command(String log, String tool, String... arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        words.addFirst(Ecosystem.build.resolve("jdk/bin").resolve(tool).toString());
        return new ProcessBuilder(words).directory(folder.toFile()).redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve(log).toFile()));
    }

    private void require(String log, String tool, String... arguments) throws Exception {
        Process process = command(log, tool, arguments).start();
        if (!Ecosystem.awaitOrKill(process) || process.exitValue() != 0) {
            throw new IOException(tool + " failed or hung; see " + folder.resolve(log));
        }
    }

    private String awaitPort() throws Exception {
        Path file = folder.resolve("application.port");
        for (int second = 0; !Files.exists(file) || Files.size(file) == 0; second++) {
            if (server.waitFor(1, TimeUnit.SECONDS) || second > Ecosystem.MINUTES_ALLOWED * 60) {
                throw new IOException("it did not start; see " + folder.resolve("server.log"));
            }
        }
        return Files.readString(file);
    }

    private List<Sample> keepUnderLoad(Duration length) throws Exception {
        long end = System.nanoTime() + length.toNanos();
        String port = awaitPort();
        List<Sample> samples = new ArrayList<>();
        for (int left = SAMPLES; left > 0; left--) {
            long seconds = TimeUnit.NANOSECONDS.toSeconds(end - System.nanoTime()) / left;
            require("customers.log", "java", "-cp", classPath, "shop.Customers", port, "" + seconds, "" + REQUESTS_A_SECOND);
            require("memory.log", "jcmd", "" + server.pid(), "VM.native_memory");
            samples.add(sample());
        }
        return samples;
    }

    private Sample sample() throws IOException {
        Path process = Path.of("/proc/" + server.pid());
        String kilobytes = Files.readString(process.resolve("status")).replaceFirst("(?s).*RssAnon:\\s*(\\d+).*", "$1");
        return new Sample(Long.parseLong(kilobytes) / 1024, count(process.resolve("task")), count(process.resolve("fd")));
    }

    private static long count(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.count();
        }
    }

    /** The first quarter is for warming up. The last may exceed the second by a tenth, and a few. */
    private static void checkGrowth(List<String> complaints, List<Sample> samples, String unit, ToLongFunction<Sample> measure) {
        long[] medians = new long[4];
        for (int quarter = 0; quarter < 4; quarter++) {
            medians[quarter] = samples.stream().skip(quarter * SAMPLES / 4).limit(SAMPLES / 4).mapToLong(measure).sorted()
                    .toArray()[SAMPLES / 8];
        }
        System.out.printf("     the server's %s in each quarter: %d, %d, %d, %d%n", unit, medians[0], medians[1], medians[2], medians[3]);
        if (medians[3] > medians[1] + medians[1] / 10 + 4) {
            complaints.add("its " + unit + " grew; see memory.log");
        }
    }

    /** Waits for the load to end, stops the server, and gives the complaints. */
    List<String> finish() throws Exception {
        List<String> complaints = new ArrayList<>();
        try {
            checkGrowth(complaints, load.get(), "megabytes", Sample::megabytes);
            checkGrowth(complaints, load.get(), "threads", Sample::threads);
            checkGrowth(complaints, load.get(), "open files", Sample::files);
        } catch (ExecutionException e) {
            complaints.add(e.getCause().toString());
        }
        server.destroy();
        if (!Ecosystem.awaitOrKill(server) || server.exitValue() != 143) {
            complaints.add("it ended with status " + server.exitValue() + "; see " + folder.resolve("server.log"));
        }
        return complaints;
    }

    @Override
    public void close() {
        server.destroyForcibly();
    }
}
