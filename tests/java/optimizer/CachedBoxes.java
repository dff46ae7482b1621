// flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,CachedBoxes::pause

/** A removed box compares as the cached one, which is looked up only for a value that has one. */
public class CachedBoxes {
    /** Keeps a loop from being split by its invariant tests. */
    static void pause() {}

    static int countInts(int value, Integer other) {
        int count = 0;
        for (int i = 0; i < 20; i++) {
            pause();
            if (value >= 0 && value < 100 && Integer.valueOf(value) == other) {
                count++;
            }
        }
        return count;
    }

    static int countLongs(long value, Long other) {
        int count = 0;
        for (int i = 0; i < 20; i++) {
            pause();
            if (value >= 0 && value < 100 && Long.valueOf(value) == other) {
                count++;
            }
        }
        return count;
    }

    public static void main(String[] arguments) {
        int[] values = {1, 2, 3, 4, -1, 100};
        int total = 0;
        for (int i = 0; i < 3000; i++) {
            int value = values[i % values.length];
            total += countInts(value, 2) + countLongs(value, 3L);
        }
        for (int shift = 8; shift < 64; shift++) {
            total += countInts(-1 << shift, 2) + countLongs(-1L << shift, 3L);
        }
        System.out.println(total); // expect: 20000
    }
}
