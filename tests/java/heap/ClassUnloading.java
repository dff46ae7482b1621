// flags: -XX:MaxMetaspaceSize=12m
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** A class goes when nothing can reach it, and each way of reaching it keeps it. */
public class ClassUnloading {
    public static class Plugin implements IntSupplier {
        static int[] counter = new int[1];

        public int getAsInt() {
            return ++counter[0];
        }

        public static Throwable fail() {
            return new Error();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define() {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    interface Holder {
        Object hold(Class<?> type) throws Exception;
    }

    static byte[] bytes;
    static Object held;

    static int drive(IntSupplier supplier) {
        int last = 0;
        for (int i = 0; i < 300; i++) last = supplier.getAsInt();
        return last;
    }

    static WeakReference<Class<?>> use(Class<?> type, Holder holder) throws Exception {
        if (drive((IntSupplier) type.getConstructor().newInstance()) != 300) throw new AssertionError();
        held = holder.hold(type);
        return new WeakReference<>(type);
    }

    /** A compilation may hold it for a moment. */
    static boolean goes(WeakReference<Class<?>> type) throws InterruptedException {
        for (int i = 0; i < 200 && !type.refersTo(null); i++) {
            System.gc();
            Thread.sleep(i);
        }
        return type.refersTo(null);
    }

    static String check(Holder holder) throws Exception {
        WeakReference<Class<?>> type = use(new Loader().define(), holder);
        System.gc();
        boolean stayed = !type.refersTo(null);
        if (held instanceof Throwable error) stayed &= error.getStackTrace()[0].getMethodName().equals("fail");
        held = null;
        return stayed + " " + goes(type);
    }

    public static void main(String[] args) throws Exception {
        try (InputStream input = ClassUnloading.class.getResourceAsStream("ClassUnloading$Plugin.class")) {
            bytes = input.readAllBytes();
        }
        System.out.println(check(type -> type.getConstructor().newInstance())); // expect: true true
        System.out.println(check(type -> Array.newInstance(type, 0))); // expect: true true
        System.out.println(check(Class::getClassLoader)); // expect: true true
        System.out.println(check(type -> type.getMethod("fail").invoke(null))); // expect: true true

        var hidden = use(MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass(), _ -> null);
        System.out.println(goes(hidden)); // expect: true

        for (int i = 0; i < 5000; i++) new Loader().define();
        List<Class<?>> leaked = new ArrayList<>();
        try {
            while (true) leaked.add(new Loader().define());
        } catch (OutOfMemoryError e) {
            leaked = null;
            System.out.println(e.getMessage()); // expect: Metaspace
        }
        System.out.println(check(type -> type)); // expect: true true
    }
}
