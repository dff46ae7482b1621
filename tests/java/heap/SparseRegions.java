// flags: -Xmx200m -Xmn2m -XX:ParallelGCThreads=5 -XX:IdleGCDelay=20 -XX:StressGC=0
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.SplittableRandom;

/** When a few scattered objects outlive the rest, they are gathered with no full collection, by many workers. */
public class SparseRegions {
    static final class Node {
        final int id;
        final long[] ballast = new long[40];
        Node friend;
        WeakReference<Node> acquaintance;

        Node(int id) {
            this.id = id;
            ballast[39] = id;
        }
    }

    static final int SPACING = 16;
    static final SplittableRandom RANDOM = new SplittableRandom(1);
    static Object garbage;
    static Node[] nodes = new Node[160_000];
    static int[] friends = new int[nodes.length];

    static int anyKept() {
        return RANDOM.nextInt(nodes.length / SPACING) * SPACING;
    }

    static void befriend(int id) {
        friends[id] = anyKept();
        nodes[id].friend = nodes[friends[id]];
        nodes[id].acquaintance = new WeakReference<>(nodes[id].friend);
    }

    public static void main(String[] args) throws InterruptedException {
        for (int id = 0; id < nodes.length; id++) nodes[id] = new Node(id);
        for (int id = 0; id < nodes.length; id++) {
            if (id % SPACING == 0) befriend(id);
            else nodes[id] = null;
        }
        for (int waits = 0; waits < 3000 && Runtime.getRuntime().totalMemory() > 24 << 20; waits++) {
            for (int i = 0; i < 20; i++) befriend(anyKept());
            // On a slow machine the first idle collection comes too early, and only a young one leads to another.
            if (waits % 100 == 99) for (int i = 0; i < 4096; i++) garbage = new byte[1024];
            Thread.sleep(10);
        }
        System.out.println(Runtime.getRuntime().totalMemory() <= 24 << 20); // expect: true

        int sound = 0;
        for (int id = 0; id < nodes.length; id += SPACING) {
            Node node = nodes[id];
            if (node.ballast[39] == id && node.friend == nodes[friends[id]] && node.acquaintance.get() == node.friend) sound++;
        }
        System.out.println(sound); // expect: 10000
        System.out.println(ManagementFactory.getGarbageCollectorMXBeans().getLast().getCollectionCount()); // expect: 0
    }
}
