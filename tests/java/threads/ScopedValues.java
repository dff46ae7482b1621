/** A binding follows its virtual thread between carriers, and ends with its scope even if the stack overflows. */
public class ScopedValues {
    static final ScopedValue<Integer> VALUE = ScopedValue.newInstance();
    static volatile boolean isWrong;

    static void nest(int depth) {
        ScopedValue.where(VALUE, depth).run(() -> {
            try {
                nest(depth + 1);
            } catch (StackOverflowError e) {
                if (VALUE.get() != depth) isWrong = true;
            }
        });
    }

    static void wander(int id) {
        for (int i = 0; i < 20; i++) {
            Thread.yield();
            if (VALUE.get() != id) isWrong = true;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[20];
        for (int i = 0; i < threads.length; i++) {
            int id = i;
            threads[i] = Thread.startVirtualThread(() -> ScopedValue.where(VALUE, id).run(() -> wander(id)));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(isWrong); // expect: false

        Thread.startVirtualThread(() -> nest(0)).join();
        nest(0);
        System.out.println(isWrong + " " + VALUE.isBound()); // expect: false false
    }
}
