/** Calls native methods until they have entries of their own, while another thread collects. */
public class HotCalls {
    static native boolean asBoolean(long value);
    static native byte asByte(long value);
    static native char asChar(long value);
    static native short asShort(long value);
    static native int asInt(long value);
    static native long asLong(long value);
    static native float half(float value);
    native Object choose(int which, Object a, Object b, Object c, Object d, Object e);
    static native Object owner(Object ignored);
    static native double many(byte a, double b, short c, float d, char e, double f, long g, double h, int i, double j,
            boolean k, double l, int[] m, double n, float o, double p);

    static void round(int i) {
        long bits = i * 0x9e3779b97f4a7c15L & (i % 2 == 0 ? -1 : ~0xffL);
        assert asBoolean(bits) == ((byte) bits != 0) && asByte(bits) == (byte) bits && asChar(bits) == (char) bits;
        assert asShort(bits) == (short) bits && asInt(bits) == (int) bits && asLong(bits) == bits;
        assert half(i) == i / 2f && owner(null) == HotCalls.class;
        assert many((byte) -1, 1, (short) -1, 1, '\uffff', 1, i, 1, -1, 1, true, 1, new int[2], 1, 1, 1) == 327786 + 7.0 * i;

        HotCalls subject = new HotCalls();
        Object[] all = {subject, new int[1], null, new Object(), null, new Object()};
        assert subject.choose(i % 6, all[1], all[2], all[3], all[4], all[5]) == all[i % 6];
        assert subject.choose(6, null, null, null, null, null).equals("fresh");
        try {
            subject.choose(-1, null, null, null, null, null);
            assert false;
        } catch (IllegalStateException expected) {
            assert expected.getStackTrace()[0].getMethodName().equals("choose");
        }
    }

    public static void main(String[] arguments) {
        System.loadLibrary("hot_calls");
        Thread.ofPlatform().daemon().start(() -> {
            for (int i = 0; i < 50; i++) {
                System.gc();
            }
        });
        for (int i = 0; i < 20_000; i++) {
            round(i);
        }
        System.out.println("sound");
    }
}
