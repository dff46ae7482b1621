// flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,FieldsOfOtherClasses::pause

/** A path that a removed object never takes may store into a field of another class, which overlaps its own. */
public class FieldsOfOtherClasses {
    static class Pair {
        int first;
        int second;
    }

    static class Wide {
        long value;
    }

    static class Holder {
        Object item;
    }

    static Object kept;

    /** Hides what the holder holds until the objects are removed. */
    static void pause() {}

    static void widen(Object item) {
        if (item instanceof Wide wide) {
            wide.value = 5;
        }
    }

    static int run(int value, boolean isRare) {
        Pair pair = new Pair();
        pair.second = value;
        Holder holder = new Holder();
        holder.item = pair;
        pause();
        widen(holder.item);
        if (isRare) {
            kept = pair;
        }
        return pair.second;
    }

    public static void main(String[] arguments) {
        Object[] items = {new Wide(), new Pair()};
        for (int i = 0; i < 30000; i++) {
            widen(items[i & 1]);
        }
        for (int i = 0; i < 30000; i++) {
            run(i, false);
        }
        System.out.println(run(42, true)); // expect: 42
    }
}
