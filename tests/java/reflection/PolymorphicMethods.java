import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.InvocationTargetException;
import java.util.Set;
import java.util.TreeSet;

/** Reflection refuses every signature-polymorphic method, as their specifications say. */
public class PolymorphicMethods {
    static String refusal(Class<?> holder, String name, Object receiver) throws ReflectiveOperationException {
        try {
            return "gave " + holder.getMethod(name, Object[].class).invoke(receiver, (Object) new Object[0]);
        } catch (InvocationTargetException e) {
            return e.getCause().getClass().getSimpleName();
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Set<String> outcomes = new TreeSet<>();
        VarHandle elements = MethodHandles.arrayElementVarHandle(int[].class);
        for (VarHandle.AccessMode mode : VarHandle.AccessMode.values()) {
            outcomes.add(refusal(VarHandle.class, mode.methodName(), elements));
        }
        outcomes.add(refusal(MethodHandle.class, "invoke", MethodHandles.zero(int.class)));
        outcomes.add(refusal(MethodHandle.class, "invokeExact", MethodHandles.zero(int.class)));
        // expect: [UnsupportedOperationException]
        System.out.println(outcomes);
    }
}
