package applications;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;

/** Scala 3's compiler compiles a program, afresh each time. */
class Scala implements Callable<Long> {
    public Long call() throws Exception {
        Path output = Files.createDirectories(Path.of(System.getProperty("scratch"), "scala"));
        String[] arguments = {"-usejavacp", "-d", output.toString(), System.getProperty("scala.source")};
        if (dotty.tools.dotc.Main.process(arguments).hasErrors()) throw new IllegalStateException("it does not compile");
        try (var files = Files.list(output)) {
            return files.mapToLong(file -> file.toFile().length()).sum();
        }
    }
}
