import java.util.List;

/** A field that is an operand of a two-address instruction still checks its object for null. */
public class NullOperands {
    static final class Cell {
        double real = 2;
        float single = 2;
    }

    interface Use {
        double apply(Cell cell, double x);
    }

    public static void main(String[] args) {
        List<Use> uses = List.of(
                (cell, x) -> x == cell.real ? Math.sin(x) : -x,
                (cell, x) -> (float) x != cell.single ? Math.sin(x) : -x,
                (cell, x) -> x < cell.real ? Math.sin(x) : -x,
                (cell, x) -> (x - cell.real) * x,
                (cell, x) -> (x / cell.real) + x,
                (cell, x) -> (x * cell.real) - x);
        int caught = 0;
        for (var use : uses) {
            for (int i = 0; i < 20_000; i++) {
                use.apply(new Cell(), i % 4 * 1.0);
            }
            try {
                use.apply(null, 1.0);
            } catch (NullPointerException e) {
                caught++;
            }
        }
        System.out.println(caught); // expect: 6
    }
}
