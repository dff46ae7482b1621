import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;

/** A reference that failed to link fails alike each time, but with a new error that tells of that use alone. */
public class RepeatedFailures {
    static int attempts;

    public static <T> T refuse(MethodHandles.Lookup lookup, String name, Object type) {
        throw new IllegalStateException("attempt " + ++attempts);
    }

    static byte[] runnable(String name, Consumer<CodeBuilder> action) {
        return ClassFile.of().build(ClassDesc.of(name), type -> type.withFlags(ClassFile.ACC_PUBLIC)
                .withInterfaceSymbols(ClassDesc.of("java.lang.Runnable"))
                .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("run", MTD_void, ClassFile.ACC_PUBLIC, action.andThen(CodeBuilder::return_)));
    }

    public static Runnable failing;

    /** The first use comes from a class that can be unloaded. */
    static WeakReference<Class<?>> useFromPlugin() throws Exception {
        var task = ClassDesc.of("java.lang.Runnable");
        byte[] bytes = runnable("Plugin", code -> code.getstatic(ClassDesc.of("RepeatedFailures"), "failing", task)
                .invokeinterface(task, "run", MTD_void));
        Class<?> plugin = new ClassLoader(RepeatedFailures.class.getClassLoader()) {
            final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
        }.defined;
        try {
            ((Runnable) plugin.getConstructor().newInstance()).run();
        } catch (LinkageError first) {
            first.addSuppressed(new Exception());
            return new WeakReference<>(plugin);
        }
        throw new AssertionError();
    }

    static void check(String name, Consumer<CodeBuilder> action) throws Exception {
        failing = (Runnable) MethodHandles.lookup().defineClass(runnable(name, action)).getConstructor().newInstance();
        WeakReference<Class<?>> plugin = useFromPlugin();
        try (AutoCloseable resource = failing::run) {
            failing.run();
        } catch (LinkageError e) {
            System.gc();
            System.out.println(e.getClass().getSimpleName() + " of " + e.getCause().getMessage() + " from "
                    + e.getStackTrace()[1].getMethodName() + ", " + e.getSuppressed().length + " suppressed, "
                    + (plugin.get() == null ? "unloaded" : "kept"));
        }
    }

    static class Broken {
        static int value = Integer.parseInt("x");
    }

    public static void main(String[] args) throws Exception {
        var bootstrap = MethodHandleDesc.ofMethod(
                DirectMethodHandleDesc.Kind.STATIC, ClassDesc.of("RepeatedFailures"), "refuse",
                MethodTypeDesc.of(CD_Object, CD_MethodHandles_Lookup, CD_String, CD_Object));
        check("OfClass", code -> code.ldc(ClassDesc.of("Missing")));
        // expect: NoClassDefFoundError of Missing from check, 1 suppressed, unloaded
        check("OfConstant", code -> code.ldc(DynamicConstantDesc.ofNamed(bootstrap, "_", CD_Object)));
        // expect: BootstrapMethodError of attempt 1 from check, 1 suppressed, unloaded
        check("OfCallSite", code -> code.invokedynamic(DynamicCallSiteDesc.of(bootstrap, MTD_void)));
        // expect: BootstrapMethodError of attempt 2 from check, 1 suppressed, unloaded

        for (int i = 0; i < 2; i++) {
            try {
                Broken.value++;
            } catch (ExceptionInInitializerError first) {
                continue;
            } catch (NoClassDefFoundError later) {
                System.out.println(later.getCause().getMessage());
                // expect: Exception java.lang.NumberFormatException: For input string: "x" [in thread "main"]
            }
        }
    }
}
