import static java.lang.classfile.ClassFile.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** What is past a limit gets an error that names it. */
public class Excesses {
    static void refused(String reason, Callable<?> attempt) throws Exception {
        try {
            attempt.call();
        } catch (LinkageError | VirtualMachineError | ExecutionException e) {
            Limits.check(reason, e.toString().contains(reason) ? reason : e.toString());
            return;
        }
        throw new AssertionError("not refused: " + reason);
    }

    static void superclasses(int depth) throws Exception {
        Maker maker = new Maker();
        for (int i = 0; i < depth; i++) {
            maker.addClass(Maker.named("C", i), Hierarchies.parent(i), _ -> {});
        }
        refused("has more than 4096 superclasses", () -> {
            Hierarchies.load(maker, "C", depth);
            return null;
        });
        var onSmallStack = new FutureTask<>(() -> Class.forName("C4095", true, maker));
        new Thread(null, onSmallStack, "small", 1).start();
        refused("StackOverflowError", onSmallStack::get);
        Limits.check(true, Object[].class.isAssignableFrom(maker.loadClass("C4095").arrayType()));
    }

    static void interfaces(int width) throws Exception {
        refused("has too many interfaces", () -> {
            Hierarchies.wide(width);
            return null;
        });
    }

    /** Each subroutine calls the next one twice. */
    static void subroutines(int depth) throws Exception {
        Maker maker = new Maker();
        maker.format = ClassFile.of(StackMapsOption.DROP_STACK_MAPS);
        refused("Too many subroutine calls", () -> maker.operator(builder -> builder.withVersion(49, 0), code -> {
            Label next = code.newLabel();
            code.with(JsrInstruction.of(next)).iload(1).ireturn();
            for (int i = 0; i < depth; i++) {
                code.labelBinding(next).astore(2 + i);
                next = code.newLabel();
                code.with(JsrInstruction.of(next)).with(JsrInstruction.of(next)).with(RetInstruction.of(2 + i));
            }
            code.labelBinding(next).astore(2 + depth).with(RetInstruction.of(2 + depth));
        }).applyAsInt(0));
    }
}
