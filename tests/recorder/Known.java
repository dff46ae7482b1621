/** A program whose profile is known: one hot method, one hungry one, one lock, one exception, one surprise. */
public class Known {
    static class Gate {}

    static volatile Object sink;

    static long spin(long state) {
        for (int i = 0; i < 1_000_000; i++) {
            state = state * 6364136223846793005L + (state >>> 29);
        }
        return state;
    }

    static void churn() {
        for (int i = 0; i < 10_000; i++) {
            sink = new long[100];
        }
    }

    static void enter(Gate gate) {
        synchronized (gate) {
            sink = gate;
        }
    }

    static void contend() throws InterruptedException {
        Gate gate = new Gate();
        Thread other = new Thread(() -> enter(gate), "latecomer");
        synchronized (gate) {
            other.start();
            while (other.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            Thread.sleep(50);
        }
        other.join();
    }

    static void fail() {
        try {
            throw new IllegalStateException("known");
        } catch (IllegalStateException known) {
            sink = known;
        }
    }

    static int length(String text) {
        try {
            return text.length();
        } catch (NullPointerException surprise) {
            return -1;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (long end = System.nanoTime() + 1_000_000_000; System.nanoTime() < end; ) {
            sink = spin(end);
        }
        for (int i = 0; i < 20; i++) {
            churn();
        }
        contend();
        for (int i = 0; i < 7; i++) {
            fail();
        }
        for (int i = 0; i < 200_000; i++) {
            length("known");
        }
        length(null);
        System.gc();
        System.out.println("done");
    }
}
