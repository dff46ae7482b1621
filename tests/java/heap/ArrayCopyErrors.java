import java.util.Arrays;

/** System.arraycopy says what was wrong, and keeps what it copied before an element did not fit. */
public class ArrayCopyErrors {
    static void copy(Object from, int start, Object to, int at, int count) {
        try {
            System.arraycopy(from, start, to, at, count);
        } catch (ArrayStoreException | IndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        copy("", 0, new int[1], 0, 0); // expect: arraycopy: source type java.lang.String is not an array
        copy(new int[1], 0, new long[1], 0, 0); // expect: arraycopy: type mismatch: can not copy int[] into long[]
        copy(new int[1], -1, new int[1], 0, 0); // expect: arraycopy: source index -1 out of bounds for int[1]
        copy(new int[1], 0, new int[1], 0, -1); // expect: arraycopy: length -1 is negative
        // expect: arraycopy: last destination index 2147483648 out of bounds for object array[1]
        copy(new Object[1], 0, new Object[1], Integer.MAX_VALUE, 1);
        String[] strings = new String[3];
        // expect: arraycopy: element type mismatch: can not cast one of the elements of java.lang.Object[] to the type of the destination array, java.lang.String
        copy(new Object[] {"a", 1, "c"}, 0, strings, 0, 3);
        System.out.println(Arrays.toString(strings)); // expect: [a, null, null]
    }
}
