import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;

/** Leaks one kind of thing until it is refused, prints the error, lets go, and shows that all works again. */
public class Hoarder extends ClassLoader {
    static final Semaphore RELEASE = new Semaphore(0);
    static final Arena NATIVE = Arena.ofShared();
    static final Runnable REPORT = () -> System.out.println("recovered");
    static byte[] bytes;
    static int count;

    static native void takeAllMemory();

    static native void freeAllMemory();

    static native void copyElements(byte[] array);

    static native void leakGlobals();

    static native void leakLocals();

    static void await(Object lock) {
        synchronized (lock) {
            try {
                lock.wait();
            } catch (InterruptedException e) {
                RELEASE.release();
            }
        }
    }

    static Class<?> lookUp(String name) {
        return Class.forName(Object.class.getModule(), name);
    }

    static Object make(String kind) throws Exception {
        switch (kind) {
            case "classes":
                return new Hoarder().defineClass("Hoarder", bytes, 0, bytes.length);
            case "memory":
                return NATIVE.allocate(1 << 16);
            case "threads":
                return Thread.ofPlatform().daemon().start(RELEASE::acquireUninterruptibly);
            case "strings":
                return Integer.toString(count++).intern();
            case "names":
                return lookUp("x".repeat(60_000) + count++);
            case "monitors":
                return Thread.ofVirtual().start(() -> await(new Object()));
            case "copies":
                copyElements(new byte[100 << 20]);
                return kind;
            case "globals":
                leakGlobals();
                return kind;
            default:
                leakLocals();
                return kind;
        }
    }

    /** Neighbours map the same bytes of the file, so that the kernel cannot merge them. */
    static void takeAllMappings() throws IOException {
        System.gc();
        try (var file = FileChannel.open(Path.of("Hoarder.class"))) {
            while (true) {
                file.map(FileChannel.MapMode.READ_ONLY, 0, 1, NATIVE);
            }
        } catch (IOException e) {
            if (!(e.getCause() instanceof OutOfMemoryError)) {
                throw e;
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("hoarder");
        bytes = Files.readAllBytes(Path.of("Hoarder.class"));
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            if (thread.getName().equals("main")) {
                error.printStackTrace();
            }
        });
        Thread.ofVirtual().start(() -> {}).join();
        List<Object> leaked = new ArrayList<>();
        if (arguments[0].equals("mappings")) {
            takeAllMappings();
        } else if (arguments[0].equals("malloc")) {
            takeAllMemory();
        }
        try {
            while (true) {
                leaked.add(make(arguments[1]));
            }
        } catch (OutOfMemoryError | RejectedExecutionException error) {
            // The second is what the scheduler of virtual threads makes of the first, when its queue cannot grow.
            leaked = null;
            freeAllMemory();
            NATIVE.close();
            RELEASE.release(Integer.MAX_VALUE / 2);
            System.out.println(error.getMessage());
        }
        recover();
    }

    /** Leaked threads take a moment to end. */
    static void recover() throws InterruptedException {
        while (true) {
            try {
                Thread.ofPlatform().start(REPORT).join();
                return;
            } catch (OutOfMemoryError error) {
                Thread.sleep(10);
            }
        }
    }
}
