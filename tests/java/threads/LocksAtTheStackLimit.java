import java.util.concurrent.locks.ReentrantLock;

/** A stack overflow never leaves a ReentrantLock half taken or half released. */
public class LocksAtTheStackLimit {
    static final ReentrantLock LOCK = new ReentrantLock();
    static int taken;

    static void descend() {
        try {
            descend();
        } catch (StackOverflowError e) {
            LOCK.lock();
            taken++;
        }
    }

    static void descendFrom(int depth) {
        if (depth > 0) descendFrom(depth - 1);
        else descend();
    }

    public static void main(String[] args) throws InterruptedException {
        LOCK.lock();
        LOCK.unlock();
        Thread thread = new Thread(null, () -> {
            int sound = 0;
            for (int depth = 0; depth < 10; depth++) {
                taken = 0;
                descendFrom(depth);
                if (taken == 1 && LOCK.getHoldCount() == 1) sound++;
                LOCK.unlock();
            }
            System.out.println(sound + " " + LOCK.isLocked()); // expect: 10 false
        }, "deep", 128 * 1024);
        thread.start();
        thread.join();
    }
}
