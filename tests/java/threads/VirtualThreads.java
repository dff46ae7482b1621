// flags: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** Far more virtual threads than carriers block at once, in each way that unmounts. */
public class VirtualThreads {
    static final int COUNT = 100;
    static final Object LOCK = new Object();
    static int arrived;
    static long counter;

    static List<Thread> start(IntConsumer body) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < COUNT; i++) {
            int id = i;
            threads.add(Thread.startVirtualThread(() -> body.accept(id)));
        }
        return threads;
    }

    static void join(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static long descend(int depth, String text, double fraction) {
        Thread.yield();
        return depth == 0 ? 0 : descend(depth - 1, text + "x", fraction * 2) + text.length() + (long) fraction;
    }

    static synchronized void addSlowly() {
        long before = counter;
        Thread.yield();
        counter = before + 1;
    }

    static void meet() {
        synchronized (LOCK) {
            synchronized (LOCK) {
                if (++arrived == COUNT) LOCK.notifyAll();
                try {
                    while (arrived < COUNT) LOCK.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
            counter++;
        }
    }

    static void parkHere() {
        LockSupport.park();
    }

    static class Initializing {
        static final String RESULT = waitPinned();

        static String waitPinned() {
            synchronized (LOCK) {
                try {
                    LOCK.wait(1);
                    Thread.sleep(1);
                    LOCK.wait();
                    return "returned";
                } catch (InterruptedException e) {
                    return "interrupted " + Thread.interrupted();
                }
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        AtomicLong sum = new AtomicLong();
        join(start(id -> sum.addAndGet(descend(10, "", 0.5))));
        System.out.println(sum); // expect: 55600

        join(start(id -> {
            for (int i = 0; i < 10; i++) addSlowly();
        }));
        System.out.println(counter); // expect: 1000

        join(start(id -> meet()));
        System.out.println(counter); // expect: 1100

        List<Thread> blocked;
        synchronized (LOCK) {
            blocked = start(id -> {
                synchronized (LOCK) {
                    counter++;
                }
            });
            for (Thread thread : blocked) await(thread, Thread.State.BLOCKED);
            System.gc();
        }
        join(blocked);
        System.out.println(counter); // expect: 1200

        Thread waiter = Thread.startVirtualThread(() -> {
            synchronized (LOCK) {
                try {
                    LOCK.wait(2);
                    LOCK.wait();
                } catch (InterruptedException e) {
                    System.out.println(Thread.holdsLock(LOCK) + " " + Thread.interrupted()); // expect: true false
                }
            }
        });
        await(waiter, Thread.State.WAITING);
        waiter.interrupt();
        waiter.join();

        Thread parked = Thread.startVirtualThread(VirtualThreads::parkHere);
        await(parked, Thread.State.WAITING);
        List<String> names = new ArrayList<>();
        for (StackTraceElement element : parked.getStackTrace()) names.add(element.getMethodName());
        System.out.println(names); // expect: [park, parkVirtualThread, park, parkHere, run]
        LockSupport.unpark(parked);
        parked.join();

        CountDownLatch started = new CountDownLatch(1);
        Thread pinned = Thread.startVirtualThread(() -> {
            started.countDown();
            System.out.println(Initializing.RESULT); // expect: interrupted false
        });
        started.await();
        await(pinned, Thread.State.WAITING);
        pinned.interrupt();
        pinned.join();
    }
}
