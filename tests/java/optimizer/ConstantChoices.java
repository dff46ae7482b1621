/** A choice between floating-point values may read a constant from the code's pool, ahead of an immediate. */
public class ConstantChoices {
    static double first(double x, double y) {
        return x < y ? 2.5 : y;
    }

    static double second(double x, double y) {
        return x < y ? y : 0.125;
    }

    static float both(float x, float y) {
        return !(x >= y) ? 1.5f : 0.25f;
    }

    public static void main(String[] arguments) {
        double[] sums = new double[3];
        for (int i = 0; i < 40_000; i++) {
            sums[0] += first(i & 2, 1);
            sums[1] += second(i & 2, 1);
            sums[2] += both(i & 2, 1);
        }
        System.out.println(java.util.Arrays.toString(sums)); // expect: [70000.0, 22500.0, 35000.0]
    }
}
