// flags: -Xmx16m
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** A full heap is an error that the program survives, and most of the heap can be filled first. */
public class FullHeap {
    static List<Object> hoard;

    static void fill(int size) {
        SoftReference<byte[]> spare = new SoftReference<>(new byte[500_000]);
        hoard = new ArrayList<>();
        long bytes = 0;
        try {
            for (;; bytes += size) hoard.add(new byte[size]);
        } catch (OutOfMemoryError e) {
            hoard = null;
            System.out.println(e.getMessage() + " " + spare.refersTo(null) + " " + (bytes > 9 << 20));
        }
    }

    public static void main(String[] args) {
        fill(2000); // expect: Java heap space true true
        fill(50_000); // expect: Java heap space true true
        fill(1_000_000); // expect: Java heap space true true
        try {
            hoard = List.of(new long[Integer.MAX_VALUE]);
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage()); // expect: Requested array size exceeds VM limit
        }
        System.out.println(new byte[8 << 20].length); // expect: 8388608
    }
}
