import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Each jdk.AllocationRequiringGC names a recorded collection that ends after it. Run it with -Xmx64m. */
public class Collecting {
    static volatile Object sink;

    static void together() {
        for (int i = 0; i < 100_000; i++) {
            sink = new byte[1000];
        }
    }

    static void large() {
        for (int i = 0; i < 20; i++) {
            sink = new byte[10 << 20];
        }
    }

    /** What lives long enough to be promoted keeps the marking busy. */
    static void promoting() {
        Object[] ring = new Object[300_000];
        for (int i = 0; i < 10_000_000; i++) {
            ring[i % ring.length] = new long[4];
        }
    }

    static void exhausting() {
        try {
            for (List<byte[]> kept = new ArrayList<>(); ; ) {
                kept.add(new byte[7 << 20]);
            }
        } catch (OutOfMemoryError expected) {
            sink = null;
        }
    }

    static void allocate() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            threads.add(Thread.ofPlatform().start(Collecting::together));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        large();
        promoting();
        exhausting();
    }

    static void check(boolean holds, Object what) {
        if (!holds) {
            throw new AssertionError(what);
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording()) {
            recording.enable("jdk.GarbageCollection");
            recording.enable("jdk.GCPhaseConcurrent");
            recording.enable("jdk.AllocationRequiringGC").withStackTrace();
            recording.start();
            allocate();
            recording.dump(Path.of("collecting.jfr"));
        }
        Map<String, List<RecordedEvent>> events = RecordingFile.readAllEvents(Path.of("collecting.jfr")).stream()
                .collect(Collectors.groupingBy(event -> event.getEventType().getName()));
        Map<Integer, RecordedEvent> collections = new HashMap<>();
        events.get("jdk.GarbageCollection").forEach(event -> collections.put(event.getInt("gcId"), event));
        Map<String, RecordedEvent> lastBySite = new HashMap<>();
        for (RecordedEvent failure : events.get("jdk.AllocationRequiringGC")) {
            RecordedEvent collection = collections.get(failure.getInt("gcId"));
            check(collection != null && collection.getEndTime().isAfter(failure.getStartTime()) && failure.getThread() != null, failure);
            lastBySite.put(failure.getStackTrace().getFrames().getFirst().getMethod().getName(), failure);
        }
        check(lastBySite.get("together").getLong("size") == 1016, lastBySite);
        check(lastBySite.get("large").getLong("size") == (10 << 20) + 16, lastBySite);
        check(lastBySite.containsKey("promoting") && events.containsKey("jdk.GCPhaseConcurrent"), "no concurrent marking");
        check(collections.get(lastBySite.get("exhausting").getInt("gcId")).getString("name").equals("Full"), lastBySite);
        long served = events.get("jdk.AllocationRequiringGC").stream().map(event -> event.getInt("gcId")).distinct().count();
        check(served < events.get("jdk.AllocationRequiringGC").size(), "no requests were merged");
        System.out.println("consistent");
    }
}
