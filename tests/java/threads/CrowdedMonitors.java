import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Each notification finds its waiter, in order, when one monitor has many and when many monitors have one. */
public class CrowdedMonitors {
    static class Gate {
        int arrived;
        boolean isOpen;
        final List<Integer> passed = new ArrayList<>();

        synchronized void pass() {
            int number = arrived++;
            try {
                while (!isOpen)
                    wait();
            } catch (InterruptedException e) {
                return;
            }
            passed.add(number);
            notify();
        }

        synchronized int arrived() {
            return arrived;
        }

        synchronized void open() {
            isOpen = true;
            notify();
        }
    }

    static void awaitArrivals(Gate gate, int count) throws InterruptedException {
        while (gate.arrived() < count)
            Thread.sleep(1);
    }

    static void oneMonitor(int count) throws InterruptedException {
        var gate = new Gate();
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < count; i++)
            threads.add((i % 200 == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(gate::pass));
        awaitArrivals(gate, count);
        for (int i = 0; i < count; i += 3) {
            threads.get(i).interrupt();
            threads.get(i).join();
        }
        gate.open();
        for (Thread thread : threads)
            thread.join();
        System.out.println(gate.passed.size() + " " + gate.passed.equals(gate.passed.stream().sorted().toList()));
    }

    static void manyMonitors(int count) throws InterruptedException {
        var gates = new ArrayList<Gate>();
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < count; i++) {
            gates.add(new Gate());
            threads.add(Thread.startVirtualThread(gates.getLast()::pass));
        }
        for (Gate gate : gates)
            awaitArrivals(gate, 1);
        Collections.shuffle(gates, new Random(1));
        gates.forEach(Gate::open);
        for (Thread thread : threads)
            thread.join();
        System.out.println(gates.stream().mapToInt(gate -> gate.passed.size()).sum());
    }

    public static void main(String[] args) throws InterruptedException {
        oneMonitor(1500); // expect: 1000 true
        manyMonitors(5000); // expect: 5000
    }
}
