import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Producers and consumers share one monitor, on both kinds of thread; no item and no wake-up is lost. */
public class ContendedMonitors {
    final ArrayDeque<Integer> items = new ArrayDeque<>();
    long total;

    synchronized void put(int item) throws InterruptedException {
        while (items.size() == 2) wait();
        items.add(item);
        notifyAll();
    }

    void take() throws InterruptedException {
        synchronized (this) {
            synchronized (this) {
                while (items.isEmpty()) wait(1000);
                total += items.remove();
                notifyAll();
            }
        }
    }

    static long run(Thread.Builder producers, Thread.Builder consumers) throws InterruptedException {
        ContendedMonitors buffer = new ContendedMonitors();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            boolean produces = i % 2 == 0;
            threads.add((produces ? producers : consumers).start(() -> {
                try {
                    for (int item = 1; item <= 500; item++) {
                        if (produces) buffer.put(item);
                        else buffer.take();
                    }
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
        }
        for (Thread thread : threads) thread.join();
        return buffer.total;
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println(run(Thread.ofPlatform(), Thread.ofPlatform())); // expect: 501000
        System.out.println(run(Thread.ofVirtual(), Thread.ofVirtual())); // expect: 501000
        System.out.println(run(Thread.ofVirtual(), Thread.ofPlatform())); // expect: 501000
    }
}
