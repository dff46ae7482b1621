import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.SynchronousQueue;

/** Each strength of reference gives way in its turn, and a finalizer can revive its object. */
public class ReferenceStrengths {
    static final SynchronousQueue<Mortal> finalized = new SynchronousQueue<>();
    static Object sink;

    static final class Mortal {
        final int[] belongings = {1, 2, 3};

        @Override
        @SuppressWarnings("removal")
        protected void finalize() throws InterruptedException {
            finalized.put(this);
        }
    }

    static Reference<?>[] referTo(Object object, ReferenceQueue<Object> queue) {
        return new Reference<?>[] {new WeakReference<>(object, queue), new PhantomReference<>(object, queue)};
    }

    static int revive() throws InterruptedException {
        return finalized.take().belongings[2];
    }

    public static void main(String[] args) throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object kept = new Object();
        WeakReference<Object> toKept = new WeakReference<>(kept);
        SoftReference<int[]> soft = new SoftReference<>(new int[10]);
        Reference<?>[] references = referTo(new Mortal(), queue);
        System.gc();
        System.out.println(toKept.get() == kept); // expect: true
        System.out.println(soft.get() != null); // expect: true
        System.out.println(queue.remove() == references[0]); // expect: true
        System.out.println(references[1].refersTo(null)); // expect: false
        System.out.println(revive()); // expect: 3

        Reference<?> phantom;
        do {
            System.gc();
        } while ((phantom = queue.remove(10)) == null);
        System.out.println(phantom == references[1] && phantom.refersTo(null)); // expect: true

        WeakReference<Object> young = new WeakReference<>(new Object());
        while (!young.refersTo(null)) sink = new byte[10_000];
    }
}
