import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.Callable;
import jdk.test.whitebox.WhiteBox;

/** Runs a piece of a test with its methods compiled at each level that the VM has. */
public class Levels {
    static final WhiteBox BOX = new WhiteBox();

    static int highest() {
        return BOX.getIntxVMFlag("TieredStopAtLevel").intValue();
    }

    static void compile(Method method, int level) {
        do {
            Thread.yield();
        } while (BOX.isMethodQueuedForCompilation0(method));
        BOX.enqueueMethodForCompilation0(method, level, -1);
        while (BOX.isMethodQueuedForCompilation0(method)) {
            Thread.yield();
        }
    }

    /** Gives what the action gives, having checked that it does so at every level of the class's methods. */
    static Object agree(Class<?> subject, Callable<Object> action) throws Exception {
        Object first = action.call();
        for (int level = 1; level <= highest(); level++) {
            for (Method method : subject.getDeclaredMethods()) {
                compile(method, level);
            }
            Object result = action.call();
            if (!Objects.equals(first, result)) {
                throw new AssertionError("level " + level + " gives " + result + " instead of " + first);
            }
        }
        return first;
    }
}
