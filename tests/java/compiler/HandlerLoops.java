import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** A handler that covers itself makes a loop with no branch in it. The collector must be able to stop that loop. */
public class HandlerLoops {
    static volatile Throwable next;
    static volatile Throwable afterNext;
    static volatile boolean isSpinning;

    static void writeBody(CodeBuilder code) {
        ClassDesc holder = ClassDesc.of("HandlerLoops");
        Label handler = code.newLabel();
        Label end = code.newLabel();
        code.getstatic(holder, "next", CD_Throwable);
        code.labelBinding(handler).pop().iconst_1().putstatic(holder, "isSpinning", CD_boolean);
        code.getstatic(holder, "next", CD_Throwable);
        code.getstatic(holder, "afterNext", CD_Throwable).putstatic(holder, "next", CD_Throwable);
        code.athrow().labelBinding(end);
        code.exceptionCatch(handler, end, handler, ClassDesc.of("java.lang.RuntimeException"));
    }

    static void run(MethodHandle spin) {
        try {
            spin.invokeExact();
        } catch (Throwable thrown) {
            System.out.println(thrown.getMessage());
        }
    }

    public static void main(String[] arguments) throws Throwable {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Spinner"),
                builder -> builder.withMethodBody("spin", MTD_void, ClassFile.ACC_STATIC, HandlerLoops::writeBody));
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle spin = lookup.findStatic(lookup.defineClass(bytes), "spin", MethodType.methodType(void.class));

        // Enough calls to compile it. Each goes round once, and ends with an exception that it does not catch.
        afterNext = new Exception();
        for (int i = 0; i < 2000; i++) {
            next = new RuntimeException();
            try {
                spin.invokeExact();
            } catch (Exception expected) {
                isSpinning = false;
            }
        }
        afterNext = new RuntimeException();
        next = afterNext;
        Thread spinner = Thread.ofPlatform().start(() -> run(spin));
        for (int i = 0; i < 5; i++) {
            for (isSpinning = false; !isSpinning; ) {
                Thread.sleep(1);
            }
            System.gc();
        }
        afterNext = new Exception("stopped");
        spinner.join(); // expect: stopped
    }
}
