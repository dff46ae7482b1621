import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** The programs behind docs/memory.md. The first argument names one, and each prints a line. */
public class Memory extends ClassLoader {
    /** With its parts, about 256 bytes. */
    record Entry(String key, long[] values, Object[] links) {
        Entry(int key) {
            this("key" + key, new long[18], new Object[] {new int[1]});
        }
    }

    static final int ENTRIES_PER_MEGABYTE = 4096;
    static final int ENTRIES_PER_PAGE = 1024;
    static volatile Object sink;

    static long residentMegabytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096 >> 20;
    }

    static Entry[][] fill(int megabytes) {
        var pages = new Entry[megabytes * ENTRIES_PER_MEGABYTE / ENTRIES_PER_PAGE][ENTRIES_PER_PAGE];
        for (Entry[] page : pages) java.util.Arrays.setAll(page, Entry::new);
        return pages;
    }

    /** A tenth of what is allocated replaces an old entry, chosen at random. The log's pauses count from the mark. */
    static String churn(int megabytes, int seconds) {
        Entry[][] pages = fill(megabytes);
        var random = new SplittableRandom(1);
        System.out.println("steady");
        long replaced = 0;
        for (long end = System.nanoTime() + seconds * 1_000_000_000L; System.nanoTime() < end; ) {
            for (int i = 0; i < 1000; i++, replaced++) {
                for (int j = 0; j < 9; j++) sink = new Entry(j);
                pages[random.nextInt(pages.length)][random.nextInt(ENTRIES_PER_PAGE)] = new Entry(i);
            }
        }
        return replaced / seconds / 1000 + "k replaced a second";
    }

    /** One entry in a thousand outlives the burst. */
    static String burst() throws Exception {
        long before = residentMegabytes();
        var kept = new ArrayList<Entry>();
        Entry[][] pages = fill(1024);
        for (int i = 0; i < pages.length; i++) kept.add(pages[i][0]);
        long peak = residentMegabytes();
        pages = null;
        Thread.sleep(30_000);
        sink = kept;
        return before + " MB before, " + peak + " MB in the burst, " + residentMegabytes() + " MB 30 seconds after";
    }

    static String parked() throws Exception {
        var threads = new Thread[1_000_000];
        var started = new CountDownLatch(threads.length);
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Thread.startVirtualThread(() -> {
                started.countDown();
                LockSupport.park();
            });
        }
        started.await();
        long resident = residentMegabytes();
        System.gc();
        long used = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        sink = threads;
        return resident + " MB resident, " + (used >> 20) + " MB live";
    }

    static String loaders() throws Exception {
        byte[] bytes = Memory.class.getResourceAsStream("Memory$Entry.class").readAllBytes();
        var sizes = new StringBuilder("MB resident after each 20,000:");
        for (int i = 1; i <= 100_000; i++) {
            var constructor = new Memory().defineClass(null, bytes, 0, bytes.length).getDeclaredConstructor(int.class);
            constructor.setAccessible(true);
            sink = constructor.newInstance(i);
            if (i % 20_000 == 0) sizes.append(' ').append(residentMegabytes());
        }
        return sizes.toString();
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(switch (arguments[0]) {
            case "churn" -> churn(Integer.parseInt(arguments[1]), Integer.parseInt(arguments[2]));
            case "burst" -> burst();
            case "parked" -> parked();
            case "loaders" -> loaders();
            default -> throw new IllegalArgumentException(arguments[0]);
        });
    }
}
