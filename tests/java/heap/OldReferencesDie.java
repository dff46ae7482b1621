// flags: -Xmx64m
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;

/** Dead old objects are found while the program merely runs, with no call of System.gc. */
public class OldReferencesDie {
    static Object held = new Object();

    public static void main(String[] args) {
        WeakReference<Object> weak = new WeakReference<>(held);
        WeakReference<String> interned = new WeakReference<>(("name" + args.length).intern());
        String keptName = ("kept" + args.length).intern();
        System.gc();
        held = null;
        ArrayDeque<byte[]> window = new ArrayDeque<>();
        while (!weak.refersTo(null) || !interned.refersTo(null)) {
            window.add(new byte[20_000]);
            if (window.size() > 1000) window.remove();
        }
        System.out.println(keptName == ("kept" + args.length).intern()); // expect: true
    }
}
