import java.util.List;

/** A NullPointerException says what was null. */
public class NullMessages {
    NullMessages next;
    int[][] grid = new int[2][];
    static String text;

    static int fromParameter(long wide, NullMessages subject) {
        return subject.next.grid.length;
    }

    static int fromReassigned(String word) {
        word = text;
        return word.length();
    }

    void store(int row) {
        grid[row][0] = 1;
    }

    static List<String> none() {
        return null;
    }

    static void show(Runnable action) {
        try {
            action.run();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        // expect: Cannot read field "grid" because "<parameter2>.next" is null
        show(() -> fromParameter(0, new NullMessages()));
        // expect: Cannot invoke "String.length()" because "<local0>" is null
        show(() -> fromReassigned("word"));
        // expect: Cannot store to int array because "this.grid[<parameter1>]" is null
        show(() -> new NullMessages().store(1));
        // expect: Cannot invoke "java.util.List.size()" because the return value of "NullMessages.none()" is null
        show(() -> none().size());
        // expect: Cannot invoke "String.length()"
        show(() -> (args.length > 0 ? "word" : text).length());
        // expect: Cannot invoke "java.lang.StringBuilder.append(StringBuffer)" because "null" is null
        show(() -> ((StringBuilder) null).append(new StringBuffer()));
        // expect: null
        show(() -> { throw new NullPointerException(); });
    }
}
