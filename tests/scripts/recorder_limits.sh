#!/usr/bin/env bash
# A recording drops its oldest chunks for its size and age limits, and loses no event of many threads without them.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Limits.java <<'JAVA'
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

public class Limits {
    static void parkOften() {
        for (int i = 0; i < 500; i++) LockSupport.parkNanos(new Limits(), 1);
    }

    /** Starting a recording ends the chunk. */
    static void parkWhileRotating() throws InterruptedException {
        var threads = Stream.generate(() -> Thread.ofPlatform().start(Limits::parkOften)).limit(4).toList();
        try (var other = new Recording()) {
            other.start();
        }
        for (Thread thread : threads) thread.join();
    }

    static long parksKept(Consumer<Recording> limit) throws Exception {
        try (var recording = new Recording()) {
            recording.enable("jdk.ThreadPark").withStackTrace();
            limit.accept(recording);
            recording.start();
            for (int round = 0; round < 3; round++) parkWhileRotating();
            recording.dump(Path.of("kept.jfr"));
        }
        return RecordingFile.readAllEvents(Path.of("kept.jfr")).stream()
                .filter(event -> event.getClass("parkedClass") != null && event.getClass("parkedClass").getName().equals("Limits"))
                .filter(event -> event.getStackTrace().toString().contains("parkOften") && event.getThread() != null)
                .count();
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println("all " + parksKept(recording -> {}));
        System.out.println("small " + (parksKept(recording -> recording.setMaxSize(1)) <= 2000));
        System.out.println("young " + (parksKept(recording -> recording.setMaxAge(Duration.ofNanos(1))) <= 2000));
    }
}
JAVA
expect 0 $'all 6000\nsmall true\nyoung true' "$java" Limits.java
