import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.function.ToDoubleFunction;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Measures the image beside the HotSpot that runs this, and checks that both give the same answers. */
public class Bench {
    private static final String HELP = """
            usage: ./dev bench [SUITE] [NAME...] [--flags=FLAGS] [--hotspot-flags=FLAGS] [--seconds=N]

              cold          time and peak memory of whole processes, with default flags (the default suite)
              cached        the same, each VM with its own -XX:AOTCache
              peak          steady-state time of small programs, each run for N seconds (6)
              applications  steady-state time of real libraries
              warm          Spring Boot's first response and mvn package, with -XX:+AutoCache
              memory        footprint and pauses
              headline      cold, cached and peak, and then draw docs/headline.svg

            A NAME picks a program. Ratios are Reprise / HotSpot, so below 1 is better. Use an idle machine.
            """;
    private static final String MODULE = "java.net.http";
    private static final List<String> PEAK = List.of(("queens nbody matrix hashmap sort streams strings regex evaluate "
            + "exceptions bignum crypto trees cache locks vthreads xml javac").split(" "));
    private static final Path HOTSPOT = Path.of(System.getProperty("java.home"));

    record Result(String answer, double seconds, double megabytes) {}

    record Ratios(double time, double memory) {}

    record Program(int rounds, String... arguments) {}

    private final Path bench;
    private final Path work;
    private final Path image;
    private final Map<String, String> options = new HashMap<>(Map.of("flags", "", "hotspot-flags", "", "seconds", "6"));
    private final List<String> names = new ArrayList<>();

    Bench(Path root, Path build) throws IOException {
        bench = root.resolve("bench");
        work = Files.createDirectories(build.resolve("bench"));
        image = build.resolve("jdk");
    }

    public static void main(String[] arguments) throws Exception {
        var bench = new Bench(Path.of(arguments[0]), Path.of(arguments[1]));
        for (String argument : Arrays.copyOfRange(arguments, 2, arguments.length)) {
            String[] parts = argument.split("=", 2);
            if (!argument.startsWith("-")) {
                bench.names.add(argument);
            } else if (parts.length < 2 || bench.options.replace(parts[0].substring(2), parts[1]) == null) {
                exitWithHelp(argument.equals("--help") ? 0 : 2);
            }
        }
        System.exit(bench.runSuite(bench.names.isEmpty() ? "cold" : bench.names.removeFirst()));
    }

    private static void exitWithHelp(int status) {
        (status == 0 ? System.out : System.err).print(HELP);
        System.exit(status);
    }

    private int runSuite(String suite) throws Exception {
        Path folder = work.resolve(suite);
        return switch (suite) {
            case "cold", "cached", "peak" -> {
                compare(suite);
                yield 0;
            }
            case "headline" -> drawHeadline();
            case "applications" -> runScript(suite, folder, HOTSPOT, image, options.get("seconds"));
            case "warm" -> runScript(suite, image, HOTSPOT, folder);
            case "memory" -> runScript(suite, folder, HOTSPOT, image);
            default -> {
                exitWithHelp(2);
                yield 2;
            }
        };
    }

    private int drawHeadline() throws Exception {
        Ratios cold = compare("cold");
        Ratios cached = compare("cached");
        Ratios peak = compare("peak");
        Chart.write(bench.resolveSibling("docs/headline.svg"), List.of(
                new Chart.Bar("Short programs, time", cold.time),
                new Chart.Bar("The same, both with AOT caches", cached.time),
                new Chart.Bar("Steady state, time", peak.time),
                new Chart.Bar("Short programs, memory", cold.memory),
                new Chart.Bar("Steady state, memory", peak.memory)));
        return 0;
    }

    private int runScript(String suite, Object... arguments) throws Exception {
        var command = new ArrayList<>(List.of(bench.resolve(suite).resolve("run.sh").toString()));
        Stream.concat(Stream.of(arguments), names.stream()).forEach(word -> command.add(word.toString()));
        return new ProcessBuilder(command).inheritIO().start().waitFor();
    }

    private void buildPrograms() throws IOException {
        String classes = work.resolve("classes").toString();
        try (var sources = Files.list(bench.resolve("programs"))) {
            runTool("javac", Stream.concat(Stream.of("-d", classes), sources.map(Path::toString)).toArray(String[]::new));
        }
        runTool("jar", "cf", work.resolve("programs.jar").toString(), "-C", classes, ".");
        runTool("jar", "xf", HOTSPOT.resolve("lib/src.zip").toString(), "-C", work.toString(), MODULE);
    }

    private static void runTool(String name, String... arguments) throws IOException {
        if (ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments) != 0) {
            throw new IOException(name + " failed");
        }
    }

    private Map<String, Program> programsOf(String suite) {
        var programs = new LinkedHashMap<String, Program>();
        if (suite.equals("peak")) {
            for (String name : PEAK) {
                double seconds = Double.parseDouble(options.get("seconds")) * (name.equals("javac") ? 10 : 1);
                programs.put(name, new Program(1, "-Dmodule=" + MODULE, "Peak", name, Double.toString(seconds)));
            }
        } else {
            programs.put("hello", new Program(21, "Hello"));
            programs.put("script", new Program(11, "Script"));
            programs.put("serve", new Program(5, "Serve"));
            programs.put("javac-file", new Program(5, "Compile", bench.resolve("programs/Workloads.java").toString()));
            programs.put("javac-module", new Program(3, "Compile", MODULE));
        }
        if (!programs.keySet().containsAll(names)) {
            throw new IllegalArgumentException("the programs of " + suite + " are " + programs.keySet());
        }
        programs.keySet().removeIf(name -> !names.isEmpty() && !names.contains(name));
        return programs;
    }

    private Result run(List<String> vm, Program program, String... moreFlags) throws Exception {
        var command = new ArrayList<>(List.of("/usr/bin/time", "--format=%M", "--output=usage.txt"));
        command.addAll(vm);
        command.addAll(List.of(moreFlags));
        command.addAll(List.of("-cp", "programs.jar"));
        command.addAll(List.of(program.arguments));
        long start = System.nanoTime();
        Process process = new ProcessBuilder(command).directory(work.toFile()).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes());
        if (process.waitFor() != 0) {
            throw new IOException(String.join(" ", command) + " failed:\n" + output);
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        double megabytes = Long.parseLong(Files.readString(work.resolve("usage.txt")).strip()) / 1024.0;
        String[] words = output.strip().split(" ");
        boolean timesItself = List.of(program.arguments).contains("Peak");
        return timesItself ? new Result(words[0], Long.parseLong(words[1]) / 1e9, megabytes) : new Result(output, seconds, megabytes);
    }

    private List<String> commandFor(Path home, String flags, Program trained) throws Exception {
        var command = new ArrayList<>(List.of(home.resolve("bin/java").toString()));
        Stream.of(flags.split(" ")).filter(flag -> !flag.isEmpty()).forEach(command::add);
        if (trained != null) {
            String cache = home == HOTSPOT ? "hotspot.aot" : "reprise.aot";
            run(command, trained, "-XX:AOTCacheOutput=" + cache);
            command.addAll(List.of("-XX:AOTCache=" + cache, "-XX:AOTMode=on"));
        }
        return command;
    }

    private static double median(List<Result> results, ToDoubleFunction<Result> figure) {
        return results.stream().mapToDouble(figure).sorted().toArray()[results.size() / 2];
    }

    /** Prints the row. The VMs take turns. */
    private Ratios measure(String name, Program program, boolean isCached) throws Exception {
        var ourCommand = commandFor(image, options.get("flags"), isCached ? program : null);
        var theirCommand = commandFor(HOTSPOT, options.get("hotspot-flags"), isCached ? program : null);
        var ours = new ArrayList<Result>();
        var theirs = new ArrayList<Result>();
        for (int round = 0; round < program.rounds; round++) {
            ours.add(run(ourCommand, program));
            theirs.add(run(theirCommand, program));
            if (!ours.getLast().answer.equals(theirs.getLast().answer)) {
                throw new IllegalStateException(name + " gives another answer than on HotSpot");
            }
        }
        double time = median(ours, Result::seconds) / median(theirs, Result::seconds);
        double memory = median(ours, Result::megabytes) / median(theirs, Result::megabytes);
        System.out.printf("%-14s%10.1f%10.1f%7.2f%9.0f%9.0f%7.2f%n", name, median(ours, Result::seconds) * 1e3,
                median(theirs, Result::seconds) * 1e3, time, median(ours, Result::megabytes), median(theirs, Result::megabytes), memory);
        return new Ratios(time, memory);
    }

    private Ratios compare(String suite) throws Exception {
        buildPrograms();
        var programs = programsOf(suite);
        System.out.printf("%-14s%10s%10s%7s%9s%9s%7s%n", "", "ms", "HotSpot", "ratio", "MB", "HotSpot", "ratio");
        double time = 1;
        double memory = 1;
        for (var entry : programs.entrySet()) {
            Ratios ratios = measure(entry.getKey(), entry.getValue(), suite.equals("cached"));
            time *= Math.pow(ratios.time, 1.0 / programs.size());
            memory *= Math.pow(ratios.memory, 1.0 / programs.size());
        }
        System.out.printf("%s: time %.2fx, memory %.2fx HotSpot (geometric means)%n", suite, time, memory);
        return new Ratios(time, memory);
    }
}
