import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.concurrent.Semaphore;

/** A finalizer runs once, sees its object's fields, and comes before the phantom reference. */
@SuppressWarnings("removal")
public class Finalizers implements Cloneable {
    static final Semaphore FINALIZED = new Semaphore(0);
    static volatile Finalizers revived;

    final int[] contents = {7};

    @Override
    protected void finalize() {
        revived = this;
        FINALIZED.release();
    }

    public static void main(String[] args) throws Exception {
        var queue = new ReferenceQueue<Object>();
        var phantom = new PhantomReference<>(new Finalizers(), queue);
        System.gc();
        FINALIZED.acquire();
        System.out.println(revived.contents[0] + " " + queue.poll()); // expect: 7 null

        revived.clone();
        revived = null;
        System.gc();
        FINALIZED.acquire();
        System.gc();
        System.out.println((queue.remove() == phantom) + " " + FINALIZED.availablePermits()); // expect: true 0
    }
}
