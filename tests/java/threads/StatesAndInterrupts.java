import java.util.concurrent.locks.LockSupport;

/** A thread shows the state of each way to block, and an interrupt ends it. */
public class StatesAndInterrupts {
    static final Object lock = new Object();

    interface Blocking {
        void run() throws InterruptedException;
    }

    static Thread blocked(Thread.Builder builder, Thread.State state, Blocking action) {
        Thread thread = builder.start(() -> {
            try {
                action.run();
                System.out.print("returned/" + Thread.interrupted() + " ");
            } catch (InterruptedException e) {
                System.out.print("threw/" + Thread.interrupted() + " ");
            }
        });
        while (thread.getState() != state) Thread.yield();
        thread.interrupt();
        return thread;
    }

    static void check(Thread.Builder builder) throws InterruptedException {
        blocked(builder, Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE)).join();
        blocked(builder, Thread.State.WAITING, LockSupport::park).join();
        blocked(builder, Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } }).join();
        blocked(builder, Thread.State.TIMED_WAITING, () -> { synchronized (lock) { lock.wait(1 << 30); } }).join();
        Thread entering;
        synchronized (lock) {
            entering = blocked(builder, Thread.State.BLOCKED, () -> { synchronized (lock) { lock.wait(1); } });
        }
        entering.join();
        System.out.println(entering.getState());
    }

    public static void main(String[] args) throws InterruptedException {
        check(Thread.ofPlatform()); // expect: threw/false returned/true threw/false threw/false threw/false TERMINATED
        check(Thread.ofVirtual()); // expect: threw/false returned/true threw/false threw/false threw/false TERMINATED
        try {
            lock.notify();
        } catch (IllegalMonitorStateException e) {
            System.out.println(e.getMessage()); // expect: current thread is not owner
        }
    }
}
