/** Identity hashes and held locks move with their objects. */
public class HeadersSurviveMoves {
    static Object sink;

    static void churn() {
        for (int i = 0; i < 1200; i++) sink = new byte[10_000];
    }

    public static void main(String[] args) {
        Object[] objects = new Object[1000];
        int[] hashes = new int[objects.length];
        for (int i = 0; i < objects.length; i++) {
            objects[i] = i % 100 == 0 ? new long[40_000] : new int[i % 7];
            hashes[i] = objects[i].hashCode();
        }
        synchronized (objects[1]) {
            churn();
            for (int i = 2; i < objects.length; i += 3) objects[i] = null;
            System.gc();
            churn();
            System.out.println(Thread.holdsLock(objects[1])); // expect: true
        }
        System.out.println(Thread.holdsLock(objects[1])); // expect: false
        for (int i = 0; i < objects.length; i++) {
            if (objects[i] != null && objects[i].hashCode() != hashes[i]) throw new AssertionError("hash " + i);
        }
    }
}
