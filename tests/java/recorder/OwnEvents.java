import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Event;
import jdk.jfr.EventFactory;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.Registered;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.jfr.consumer.RecordingStream;

/** A program's events, and the library's, arrive whole: from many threads, across chunks, and in a stream. */
public class OwnEvents {
    @Name("Order")
    static class Order extends Event {
        int number;
        String text;
        Class<?> type;
        Thread owner;
    }

    @Registered(false)
    static class Unlisted extends Event {}

    static void check(boolean holds, Object what) {
        if (!holds) {
            throw new AssertionError(what);
        }
    }

    static void order(int number, String text) {
        Order order = new Order();
        order.number = number;
        order.text = text;
        order.type = List.class;
        order.owner = Thread.currentThread();
        order.commit();
    }

    static List<RecordedEvent> eventsOf(Recording recording, String name) throws Exception {
        Path file = Files.createTempFile(Path.of("."), "events", ".jfr");
        recording.dump(file);
        return RecordingFile.readAllEvents(file).stream().filter(event -> event.getEventType().getName().equals(name)).toList();
    }

    static String textFor(int number) {
        return number % 500 == 0 ? "\u20ac".repeat(70_000) : "a text that is long enough to be pooled " + number % 7;
    }

    static void writeFromManyThreads(Recording recording) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            int first = i * 1000;
            threads.add((i % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).name("writer " + i).start(() -> {
                for (int number = first; number < first + 1000; number++) {
                    order(number, textFor(number));
                    Thread.yield();
                }
            }));
        }
        for (Thread thread : threads) {
            FlightRecorder.getFlightRecorder().takeSnapshot().close();
            thread.join();
        }
        List<RecordedEvent> orders = eventsOf(recording, "Order");
        check(orders.size() == 4000 && orders.stream().map(event -> event.getInt("number")).distinct().count() == 4000, orders.size());
        for (RecordedEvent event : orders) {
            int number = event.getInt("number");
            check(textFor(number).equals(event.getString("text")) && event.getClass("type").getName().equals("java.util.List"), event);
            check(event.getThread().getJavaName().equals("writer " + number / 1000), event);
            check(event.getThread("owner").isVirtual() == (number / 1000 % 2 == 1), event);
            check(event.getStackTrace().getFrames().getFirst().getMethod().getName().equals("order"), event);
        }
    }

    static void waitInEachWay(Recording recording) throws Exception {
        for (String name : List.of("jdk.ThreadSleep", "jdk.ThreadPark", "jdk.JavaMonitorWait")) {
            recording.enable(name).withThreshold(Duration.ofMillis(20)).withStackTrace();
        }
        Thread.sleep(30);
        LockSupport.parkNanos(1);
        LockSupport.parkNanos("blocker", 30_000_000);
        synchronized (Order.class) {
            Order.class.wait(30);
        }
        check(eventsOf(recording, "jdk.ThreadSleep").stream().anyMatch(event -> event.getDuration("time").toMillis() == 30), "sleep");
        check(eventsOf(recording, "jdk.ThreadPark").stream().anyMatch(event -> event.getClass("parkedClass") != null
                && event.getClass("parkedClass").getName().equals("java.lang.String") && event.getDuration("timeout").toMillis() == 30), "park");
        check(eventsOf(recording, "jdk.JavaMonitorWait").stream().anyMatch(event -> event.getBoolean("timedOut")
                && event.getClass("monitorClass").getName().equals("java.lang.Class")), "wait");
    }

    static void blockUnmounted(Recording recording) throws Exception {
        recording.enable("jdk.JavaMonitorEnter").withStackTrace();
        Object gate = new Object();
        Thread latecomer = Thread.ofVirtual().name("latecomer").unstarted(() -> {
            synchronized (gate) {
                try {
                    gate.wait(31);
                } catch (InterruptedException unexpected) {
                    throw new AssertionError(unexpected);
                }
            }
        });
        synchronized (gate) {
            latecomer.start();
            while (latecomer.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
        }
        latecomer.join();
        check(eventsOf(recording, "jdk.JavaMonitorEnter").stream().anyMatch(event -> "latecomer".equals(event.getThread().getJavaName())
                && event.getThread("previousOwner").getJavaName().equals("main")), "a virtual thread's entering");
        check(eventsOf(recording, "jdk.JavaMonitorWait").stream().anyMatch(event -> event.getDuration("timeout").toMillis() == 31
                && event.getThread().isVirtual() && event.getBoolean("timedOut")), "a virtual thread's wait");
    }

    static void obeySettings(Recording recording) throws Exception {
        new Unlisted().commit();
        check(eventsOf(recording, Unlisted.class.getName()).isEmpty(), "an unregistered event");
        recording.enable("Order").withThreshold(Duration.ofHours(1));
        order(-1, "too short");
        check(eventsOf(recording, "Order").size() == 4000, "the threshold");

        EventFactory factory = EventFactory.create(List.of(), List.of(new ValueDescriptor(double.class, "share")));
        Event made = factory.newEvent();
        made.set(0, 0.25);
        made.commit();
        check(eventsOf(recording, factory.getEventType().getName()).getFirst().getDouble("share") == 0.25, "a factory's event");
    }

    static void stream() throws Exception {
        CountDownLatch arrivals = new CountDownLatch(2);
        try (RecordingStream stream = new RecordingStream()) {
            stream.enable("jdk.SystemGC");
            stream.onEvent(event -> arrivals.countDown());
            stream.startAsync();
            order(1, "streamed");
            System.gc();
            arrivals.await();
        }
    }

    public static void main(String[] arguments) throws Exception {
        order(-1, "before any recording");
        try (Recording recording = new Recording()) {
            recording.start();
            writeFromManyThreads(recording);
            waitInEachWay(recording);
            blockUnmounted(recording);
            obeySettings(recording);
        }
        check(!new Order().isEnabled(), "after the recording");
        stream();
    }
}
