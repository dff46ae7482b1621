/** The program behind the stored samples. The training profile holds its class files, so it must not change. */
public class Sample {
    interface Shape {
        int area();
    }

    static final class Square implements Shape {
        int side = 3;

        public int area() {
            return side * side;
        }
    }

    static final class Line implements Shape {
        public int area() {
            return 0;
        }
    }

    static final int[] WEIGHTS = {2, 3, 5, 7};

    static long work(Shape[] shapes, int divisor) {
        long sum = 0;
        for (int i = 0; i < shapes.length; i++) {
            switch (i & 3) {
                case 0 -> sum += shapes[i].area();
                case 1 -> sum += WEIGHTS[i & 3] * shapes[i].area();
                case 2 -> sum ^= new int[i].length;
                default -> sum += shapes[i] instanceof Square ? 1 : 100_000;
            }
        }
        try {
            return sum / divisor;
        } catch (ArithmeticException exception) {
            return -1;
        }
    }

    public static void main(String[] arguments) {
        Shape[] shapes = {new Square(), new Line(), new Line(), new Square(), new Line(), new Square()};
        long total = 0;
        for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
            total += work(shapes, 1 + round % 3);
        }
        System.gc();
        System.out.println(total);
    }
}
