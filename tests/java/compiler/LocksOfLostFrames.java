// flags: -Xmx16m -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,LocksOfLostFrames::add
// skip: gc-stress

/** If the heap has no room for the objects that optimized code left out, its frame is lost, but not with locks held. */
public class LocksOfLostFrames {
    static final Object CALLERS = new Object();
    static final Object OUTER = new Object();
    static final Object INNER = new Object();
    static Object[] chain;
    static long sum;

    static void link() {
        synchronized (INNER) {
            chain = new Object[] {chain};
        }
    }

    static synchronized void add(long value) {
        long[] removed = {value, 1, 2, 3, 4, 5, 6, 7};
        synchronized (OUTER) {
            link();
        }
        sum += removed[0];
    }

    static void fill() {
        try {
            for (;;) {
                chain = new Object[] {chain};
            }
        } catch (OutOfMemoryError expected) {
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 1000; i++) {
            add(i);
        }
        synchronized (CALLERS) {
            fill();
            try {
                for (;;) {
                    add(1);
                }
            } catch (OutOfMemoryError expected) {
                chain = null;
            }
            System.out.println(Thread.holdsLock(CALLERS)); // expect: true
        }
        System.out.println(Thread.holdsLock(LocksOfLostFrames.class)); // expect: false
        System.out.println(Thread.holdsLock(OUTER)); // expect: false
        System.out.println(Thread.holdsLock(INNER)); // expect: false
    }
}
