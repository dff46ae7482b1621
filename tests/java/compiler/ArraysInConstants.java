import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;

/** An immutable holder of an array makes the array a constant, but not its elements. */
public class ArraysInConstants {
    static final List<int[]> PAIR = List.of(new int[] {1}, new int[] {1});
    static final List<String[]> SEVERAL = List.of(new String[] {"a"}, new String[] {"a"}, new String[] {"a"});
    static final Map<String, long[][]> TABLE = Map.of("key", new long[][] {{1}});
    static final int[] BOUND = {1};
    static final MethodHandle READER = MethodHandles.arrayElementGetter(int[].class).bindTo(BOUND);
    static final MethodHandle SUPPLIER = MethodHandles.constant(int[].class, BOUND);

    static int fromPair() {
        return PAIR.get(1)[0];
    }

    static String fromSeveral() {
        return SEVERAL.get(2)[0];
    }

    static long fromTable() {
        return TABLE.get("key")[0][0];
    }

    static int fromHandles() throws Throwable {
        return (int) READER.invokeExact(0) + ((int[]) SUPPLIER.invokeExact())[0];
    }

    static String read() throws Throwable {
        return fromPair() + " " + fromSeveral() + " " + fromTable() + " " + fromHandles();
    }

    public static void main(String[] arguments) throws Throwable {
        for (int round = 0; round < 2000; round++) {
            read();
        }
        System.out.println(read()); // expect: 1 a 1 2
        PAIR.get(1)[0] = 2;
        SEVERAL.get(2)[0] = "b";
        TABLE.get("key")[0][0] = 3;
        BOUND[0] = 4;
        System.out.println(read()); // expect: 2 b 3 8
    }
}
