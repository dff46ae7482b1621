/** A program for the scripts about compilers: one small hot method, called from one hot loop. */
public class Hot {
    static int mix(int x) {
        return x ^ (x >>> 3);
    }

    static int work(int x) {
        return mix(x) + 1;
    }

    public static void main(String[] arguments) {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            sum += work(i);
        }
        System.out.println("sum " + sum);
        while (arguments.length > 0) {
            sum += work((int) sum);
        }
    }
}
