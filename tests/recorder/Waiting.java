import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CyclicBarrier;

/** Has two threads in a deadlock, makes the file that it is given, and waits to be looked at. */
public class Waiting {
    static final CyclicBarrier BOTH = new CyclicBarrier(2);

    static void lockBoth(Object first, Object second) {
        synchronized (first) {
            try {
                BOTH.await();
            } catch (Exception unexpected) {
                throw new AssertionError(unexpected);
            }
            synchronized (second) {
                System.out.println("no deadlock");
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Thread.ofPlatform().daemon().start(() -> lockBoth("left", "right"));
        Thread.ofPlatform().daemon().start(() -> lockBoth("right", "left"));
        Thread.ofVirtual().name("virtual sleeper").start(() -> java.util.concurrent.locks.LockSupport.park());
        System.gc();
        Files.createFile(Path.of(arguments[0]));
        Thread.sleep(900_000);
    }
}
