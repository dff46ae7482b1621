// flags: --add-opens=java.base/java.lang=ALL-UNNAMED
import java.lang.reflect.Method;
import java.util.Arrays;

/** LiveStackFrame shows a frame's locals and monitors, at every level of compilation. */
public class LiveFrames {
    static Object call(String type, String name, Object receiver) throws ReflectiveOperationException {
        Method method = Class.forName(type).getDeclaredMethod(name);
        method.setAccessible(true);
        return method.invoke(receiver);
    }

    static String describeCaller() throws ReflectiveOperationException {
        String live = "java.lang.LiveStackFrame";
        var walker = (StackWalker) call(live, "getStackWalker", null);
        Object frame = walker.walk(frames -> frames.skip(1).findFirst().orElseThrow());
        Object[] locals = (Object[]) call(live, "getLocals", frame);
        long number = (Long) call(live + "$PrimitiveSlot", "longValue", locals[1]);
        return locals[0] + " " + (int) number + " " + Arrays.toString((Object[]) call(live, "getMonitors", frame));
    }

    static String subject(String text, int number) throws ReflectiveOperationException {
        synchronized (text) {
            return describeCaller() + " " + text.length() * number;
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        String last = null;
        synchronized (args) {
            for (int i = 0; i < 300; i++) last = subject("text", i);
        }
        System.out.println(last); // expect: text 299 [text] 1196
    }
}
