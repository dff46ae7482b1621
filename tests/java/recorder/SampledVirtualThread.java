import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingStream;

/** A sample of a virtual thread has its name, although the thread has recorded nothing itself. */
public class SampledVirtualThread {
    static volatile boolean isDone;

    public static void main(String[] arguments) throws Exception {
        AtomicReference<String> name = new AtomicReference<>();
        CountDownLatch sampled = new CountDownLatch(1);
        try (RecordingStream stream = new RecordingStream()) {
            stream.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
            stream.onEvent(event -> {
                RecordedThread thread = event.getThread("sampledThread");
                if (thread.isVirtual()) {
                    name.set(thread.getJavaName());
                    sampled.countDown();
                }
            });
            stream.startAsync();
            Thread spinner = Thread.ofVirtual().name("spinner").start(() -> {
                while (!isDone) continue;
            });
            sampled.await();
            isDone = true;
            spinner.join();
        }
        if (!name.get().equals("spinner")) throw new AssertionError("named '" + name + "'");
    }
}
