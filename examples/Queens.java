import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Prints every way to place eight queens on a chessboard so that none attacks another. */
public class Queens {
    static final int SIZE = 8;

    public static void main(String[] arguments) {
        List<int[]> solutions = new ArrayList<>();
        place(new int[SIZE], 0, solutions);
        solutions.forEach(columns -> System.out.println(Arrays.toString(columns)));
        System.out.println(solutions.size() + " solutions on " + System.getProperty("java.vm.name"));
    }

    static void place(int[] columns, int row, List<int[]> solutions) {
        if (row == SIZE) {
            solutions.add(columns.clone());
            return;
        }
        for (int column = 0; column < SIZE; column++) {
            if (isSafe(columns, row, column)) {
                columns[row] = column;
                place(columns, row + 1, solutions);
            }
        }
    }

    static boolean isSafe(int[] columns, int row, int column) {
        for (int earlier = 0; earlier < row; earlier++) {
            int distance = Math.abs(columns[earlier] - column);
            if (distance == 0 || distance == row - earlier) {
                return false;
            }
        }
        return true;
    }
}
