// flags: -Xmx32m
import java.util.Random;

/** Rewires a graph at random, old nodes to new and back, and compares it with a model made of ints. */
public class GraphMutation {
    static final class Node {
        final int id;
        final byte[] payload;
        Node next;

        Node(int id, int size) {
            this.id = id;
            payload = new byte[size];
            payload[size - 1] = (byte) id;
        }
    }

    public static void main(String[] args) {
        int count = 20_000;
        Random random = new Random(1);
        Node[] nodes = new Node[count];
        int[] ids = new int[count];
        int[] nextIds = new int[count];
        for (int step = 1; step <= 150_000; step++) {
            int at = step <= count ? step - 1 : random.nextInt(count);
            int other = random.nextInt(Math.min(step, count));
            if (step <= count || step % 3 != 0) {
                nodes[at] = new Node(step, 1 + random.nextInt(step % 5000 == 0 ? 400_000 : 300));
                ids[at] = step;
                nextIds[at] = 0;
            } else if (step % 2 == 0) {
                nodes[at].next = new Node(-step, 1);
                nextIds[at] = -step;
            } else {
                Node moved = nodes[other].next;
                int movedId = nextIds[other];
                nodes[other].next = null;
                nextIds[other] = 0;
                nodes[at].next = moved;
                nextIds[at] = movedId;
            }
            if (step % 1000 == 0 && step > count) {
                int length = Math.min(50, count - Math.max(at, other));
                for (int i = 0; i < length; i++) {
                    Node copy = new Node(ids[other + i], 1);
                    copy.next = nodes[other + i].next;
                    System.arraycopy(new Node[] {copy}, 0, nodes, other + i, 1);
                }
            }
            if (step == 100_000) System.gc();
        }
        for (int i = 0; i < count; i++) {
            Node node = nodes[i];
            int nextId = node.next == null ? 0 : node.next.id;
            if (node.id != ids[i] || nextId != nextIds[i] || node.payload[node.payload.length - 1] != (byte) ids[i])
                throw new AssertionError("node " + i);
        }
    }
}
