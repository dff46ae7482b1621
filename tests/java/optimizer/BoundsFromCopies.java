// flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,BoundsFromCopies::note

/** Once code has been copied, what is learned of a value in one copy says nothing of the other's. */
public class BoundsFromCopies {
    static int notes;

    static void note() {
        notes++;
    }

    /** The test of the scale is copied into one of the paths that choose it, and the limit with it. */
    static int lastBelow(int[] values, int choice) {
        int scale = choice == 0 ? 100 : choice & 3;
        int limit = scale * 10;
        if (scale > 1) {
            note();
        }
        int last = 0;
        for (int i = 0; values[i] < limit; i++) {
            last = values[i];
        }
        return last < 50 ? -1 : last;
    }

    static int lastBelowLoaded(int[] values, int choice) {
        int scale = choice == 0 ? 100 : choice & 3;
        int limit = scale * 10;
        if (scale > 1) {
            note();
        }
        int last = 0;
        for (int i = 0; ; i++) {
            int value = values[i];
            if (value >= limit) {
                return last < 50 ? -1 : last;
            }
            last = value;
        }
    }

    public static void main(String[] arguments) {
        int[] values = {1, 5, 15, 25, 500, 5000};
        long total = 0;
        for (int i = 0; i < 30000; i++) {
            total += lastBelow(values, i & 3) + lastBelowLoaded(values, i & 3);
        }
        System.out.println(total + " " + notes); // expect: 7455000 45000
    }
}
