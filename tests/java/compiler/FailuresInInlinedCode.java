// flags: -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI
// skip: portable
import java.util.ArrayList;
import java.util.List;

/** A small callee that fails must show its own frame, and must have had its effects exactly once. */
public class FailuresInInlinedCode {
    static class Cell {
        int count;
        Object[] items = new String[2];
        Cell next;

        int countThenDivide(int divisor) {
            count++;
            return 100 / divisor;
        }

        int nextCount() {
            return next.count;
        }

        void store(int index, Object item) {
            items[index] = item;
        }

        String load(Object item) {
            return (String) item;
        }
    }

    static class Subject {
        static String run(Cell cell, int divisor, int index, Object item, Object cast) {
            int steps = 0;
            try {
                steps += cell.countThenDivide(divisor);
                steps += cell.nextCount();
                cell.store(index, item);
                steps++;
                return cell.load(cast) + steps;
            } catch (RuntimeException failure) {
                return failure.getClass().getSimpleName() + " in " + failure.getStackTrace()[0].getMethodName()
                        + " after " + steps + ", counted " + (cell == null ? 0 : cell.count);
            }
        }
    }

    static Cell linked() {
        Cell cell = new Cell();
        cell.next = new Cell();
        return cell;
    }

    public static void main(String[] arguments) throws Exception {
        Object results = Levels.agree(Subject.class, () -> {
            List<String> all = new ArrayList<>();
            all.add(Subject.run(linked(), 5, 0, "a", "fine "));
            all.add(Subject.run(null, 5, 0, "a", "b"));
            all.add(Subject.run(linked(), 0, 0, "a", "b"));
            all.add(Subject.run(new Cell(), 5, 0, "a", "b"));
            all.add(Subject.run(linked(), 5, 2, "a", "b"));
            all.add(Subject.run(linked(), 5, 1, 7, "b"));
            all.add(Subject.run(linked(), 5, 1, "a", 7));
            return all;
        });
        ((List<?>) results).forEach(System.out::println);
        // expect: fine 21
        // expect: NullPointerException in run after 0, counted 0
        // expect: ArithmeticException in countThenDivide after 0, counted 1
        // expect: NullPointerException in nextCount after 20, counted 1
        // expect: ArrayIndexOutOfBoundsException in store after 20, counted 1
        // expect: ArrayStoreException in store after 20, counted 1
        // expect: ClassCastException in load after 21, counted 1
    }
}
