import java.util.Arrays;

/** System.arraycopy agrees with a loop at every length and overlap, and keeps the values that live across it. */
public class ShortCopies {
    static double copy(byte[] bytes, int from, int to, int length, double kept) {
        double twice = kept * 2;
        System.arraycopy(bytes, from, bytes, to, length);
        return twice + from + to;
    }

    public static void main(String[] args) {
        byte[] original = new byte[480];
        for (int i = 0; i < original.length; i++) original[i] = (byte) (i * 7);
        int wrong = 0;
        for (int length = 0; length <= 420; length += length < 70 ? 1 : 35) {
            for (int to = 0; to <= 40; to++) {
                byte[] copied = original.clone();
                byte[] expected = original.clone();
                for (int i = 0; i < length; i++) expected[to + i] = original[20 + i];
                if (copy(copied, 20, to, length, 0.5) != 21 + to || !Arrays.equals(copied, expected)) wrong++;
            }
        }
        System.out.println(wrong); // expect: 0
    }
}
