/** The Java half of tests/scripts/jni.sh. An argument chooses a mistake for the native half to make. */
public class Exercise {
    static long total;
    int count = 3;
    String label;

    Exercise(String label) {
        this.label = label;
    }

    static int answer() {
        return 42;
    }

    static double sum(byte b, short s, char c, int i, long j, float f, double d, boolean z, String text) {
        return b + s + c + i + j + f + d + (z ? text.length() : 0);
    }

    static String threadName() {
        return Thread.currentThread().getName() + (Thread.currentThread().isDaemon() ? " daemon" : "");
    }

    @Override
    public String toString() {
        return label;
    }

    /** The line of the first check that fails, or 0. */
    static native int exercise(Exercise subject, int[] numbers);

    static native void err(int mistake, Exercise subject, int[] numbers);

    static native long registered(int a, long b, int c, int d, int e, float f, int g, double h);

    public static void main(String[] arguments) {
        System.loadLibrary("exercise");
        int[] numbers = {1, 2, 3};
        if (arguments.length > 0) {
            err(Integer.parseInt(arguments[0]), new Exercise("wrong"), numbers);
            return;
        }
        int line = exercise(new Exercise("first"), numbers);
        boolean isSound = line == 0 && total == 1L << 40 && numbers[2] == 30 && registered(1, 2, 3, 4, 5, 6, 7, 8) == 36;
        System.out.println(isSound ? "sound" : "unsound, line " + line);
    }
}
