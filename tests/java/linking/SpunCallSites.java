import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

// The VM links these sites itself. tests/scripts/spun_call_sites.sh compares the output with the library's.
public class SpunCallSites {
    interface Marker {}
    interface Narrow { String get(); }
    interface Wide { Object get(); }
    interface Both extends Narrow, Wide {}
    interface Mixed { double mix(byte small, long large, Integer boxed, float real); }
    sealed interface Shape permits Empty, Every {}
    record Empty() implements Shape {}
    record Every(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, int[] none)
            implements Shape {}
    static class Null { public String toString() { return null; } }

    private final int base = 40;

    private int plus(int more) { return base + more; }
    static long sum(int small, double large, long boxed, Object real) { return small + (long) large + boxed; }

    public static void main(String[] arguments) throws Exception {
        lambdas();
        serialization();
        joins('x', (byte) -3, "é");
        joins('€', (byte) 7, null);
        records();
        for (Object value : new Object[] {null, "", "text", 1, 2L, new int[0], new Empty(), List.of()}) {
            System.out.println(classify(value));
        }
    }

    static void describe(Object lambda) {
        Class<?> type = lambda.getClass();
        var members = new TreeSet<String>();
        for (Field field : type.getDeclaredFields()) members.add(field.getModifiers() + field.getName() + field.getType());
        for (Method method : type.getDeclaredMethods()) members.add(method.getModifiers() + method.getName() + method.getReturnType());
        System.out.println(type.getName().replaceAll("0x.*", "") + type.isHidden() + type.isSynthetic() + type.getNestHost()
                + Arrays.toString(type.getInterfaces()) + members
                + (type.getProtectionDomain() == SpunCallSites.class.getProtectionDomain()));
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static void lambdas() {
        long large = 1L << 40;
        String text = "text";
        Supplier<String> capturing = () -> text.length() + large + text;
        IntUnaryOperator bound = new SpunCallSites()::plus;
        Function<String, Integer> boxing = String::length;
        ToLongFunction<Integer> widening = Integer::intValue;
        ToIntFunction<List<Integer>> generic = List::getFirst;
        Function<Integer, List<String>> constructing = ArrayList::new;
        Consumer<List<String>> discarding = List::size;
        Mixed mixed = SpunCallSites::sum;
        Both bridged = (Both & Marker) () -> "bridged";
        System.out.println(capturing.get() + bound.applyAsInt(2) + boxing.apply("four") + widening.applyAsLong(5)
                + generic.applyAsInt(List.of(6)) + constructing.apply(3) + mixed.mix((byte) 1, 2, 3, 4) + ((Wide) bridged).get());
        discarding.accept(List.of());
        for (Object lambda : new Object[] {capturing, bound, boxing, widening, constructing, mixed, bridged}) describe(lambda);
        Runnable[] same = new Runnable[2];
        for (int i = 0; i < 2; i++) same[i] = () -> {};
        System.out.println(same[0] == same[1]);
        for (Object wrong : new Object[] {1, null}) {
            try {
                ((Function) boxing).apply(wrong);
            } catch (ClassCastException | NullPointerException exception) {
                System.out.println(exception.getClass() + exception.getStackTrace()[0].getMethodName() + (exception.getMessage() == null));
            }
        }
    }

    static void serialization() throws Exception {
        int captured = Integer.parseInt("9");
        var original = (IntSupplier & Serializable) () -> captured * 2;
        var bytes = new ByteArrayOutputStream();
        try (var output = new ObjectOutputStream(bytes)) {
            output.writeObject(original);
        }
        describe(original);
        System.out.println(Arrays.hashCode(bytes.toByteArray()));
        System.out.println(((IntSupplier) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()).getAsInt());
    }

    static void joins(char letter, byte small, String text) {
        Object nothing = new Null();
        String all = letter + "\1" + small + "\2" + (short) small + text + (small > 0) + 1.5f * small + 1e100 * small + (long) small + nothing;
        System.out.println(all.chars().boxed().toList());
        System.out.println(("☃" + small).length() + (text + "☃").length() + (text + nothing).length());
        System.out.println((text + "") != text);
    }

    static void records() {
        var first = new Every(true, (byte) -1, 'c', (short) -2, 3, 1L << 33, Float.NaN, -0.0, "text", null);
        var same = new Every(true, (byte) -1, 'c', (short) -2, 3, 1L << 33, Float.NaN, -0.0, new String("text"), null);
        var other = new Every(true, (byte) -1, 'c', (short) -2, 3, 1L << 33, Float.NaN, 0.0, "text", null);
        System.out.println(first + " " + first.hashCode() + " " + new Empty() + new Empty().hashCode());
        System.out.println(List.of(first.equals(same), first.equals(other), first.equals(null), new Empty().equals(new Empty())));
    }

    static String classify(Object value) {
        return switch (value) {
            case null -> "null";
            case String text when text.isEmpty() -> "empty";
            case String text -> switch (text) {
                case "text" -> "constant";
                case String other -> other;
            };
            case Integer number -> "int";
            case Number number -> "number";
            case int[] array -> "array";
            case Shape shape -> "shape";
            default -> "other";
        };
    }
}
