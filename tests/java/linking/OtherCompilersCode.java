import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.attribute.StackMapFrameInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.ObjectVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.SimpleVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.VerificationTypeInfo;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/** Valid class files that today's javac never writes: subroutines, dead handlers and unusable operands. */
public class OtherCompilersCode extends ClassLoader {
    static final ClassFile FILES = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS);
    static final ClassDesc SUBJECT = ClassDesc.of("Subject");
    static boolean collects;

    public static void maybeCollect() {
        if (collects) {
            System.gc();
        }
    }

    static CodeBuilder pause(CodeBuilder code) {
        return code.invokestatic(ClassDesc.of("OtherCompilersCode"), "maybeCollect", MTD_void);
    }

    static Class<?> define(byte[] bytes) {
        return new OtherCompilersCode().defineClass(null, bytes, 0, bytes.length);
    }

    /** Prints the results for 0, 1 and 2, once the code is hot. */
    static void run(int version, Consumer<CodeBuilder> body) throws ReflectiveOperationException {
        byte[] bytes = FILES.build(SUBJECT, builder -> builder
            .withVersion(version, 0)
            .withFlags(ClassFile.ACC_PUBLIC)
            .withInterfaceSymbols(ClassDesc.of("java.util.function.IntUnaryOperator"))
            .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
            .withMethodBody("applyAsInt", MethodTypeDesc.of(CD_int, CD_int), ClassFile.ACC_PUBLIC, body));
        IntUnaryOperator subject = (IntUnaryOperator) define(bytes).getConstructor().newInstance();
        collects = false;
        for (int i = 0; i < 20_000; i++) {
            subject.applyAsInt(i % 3);
        }
        collects = true;
        System.out.println(subject.applyAsInt(0) + " " + subject.applyAsInt(1) + " " + subject.applyAsInt(2));
    }

    static void returnsPastDroppedAddress(CodeBuilder code) {
        Label outer = code.newLabel();
        Label inner = code.newLabel();
        code.with(JsrInstruction.of(outer)).iload(1).ireturn();
        code.labelBinding(outer).astore(2).with(JsrInstruction.of(inner)).iconst_m1().ireturn();
        pause(code.labelBinding(inner).pop()).with(RetInstruction.of(2));
    }

    /** Each is `try { count++; } finally { if (argument != 0) break; count += 100; }`. */
    static void breaksOutOfManyFinallyBlocks(CodeBuilder code) {
        code.iconst_0().istore(2);
        for (int i = 0; i < 30; i++) {
            Label start = code.newLabel();
            Label handler = code.newLabel();
            Label subroutine = code.newLabel();
            Label stays = code.newLabel();
            Label next = code.newLabel();
            code.labelBinding(start).iinc(2, 1).with(JsrInstruction.of(subroutine)).goto_(next);
            code.labelBinding(handler).astore(3).with(JsrInstruction.of(subroutine)).aload(3).athrow();
            code.labelBinding(subroutine).astore(4).iload(1).ifeq(stays).goto_(next);
            code.labelBinding(stays).iinc(2, 100).with(RetInstruction.of(4));
            code.labelBinding(next).exceptionCatchAll(start, handler, handler);
        }
        pause(code).iload(2).ireturn();
    }

    /** The subroutine catches a division by zero, and calls another that does not store its address first. */
    static void catchesInsideSubroutine(CodeBuilder code) {
        Label outer = code.newLabel();
        Label inner = code.newLabel();
        Label start = code.newLabel();
        Label handler = code.newLabel();
        Label end = code.newLabel();
        code.with(JsrInstruction.of(outer)).iload(1).ireturn();
        code.labelBinding(outer).astore(2).labelBinding(start).bipush(7).iload(1).idiv().istore(1).goto_(end);
        code.labelBinding(handler).pop().with(JsrInstruction.of(inner)).labelBinding(end).with(RetInstruction.of(2));
        pause(code.labelBinding(inner)).astore(3).iinc(1, 40).with(RetInstruction.of(3));
        code.exceptionCatchAll(start, handler, handler);
    }

    /** The first is left by a branch, and the second then takes over its local, from under another operand. */
    static void reusesLocalOfAbandonedSubroutine(CodeBuilder code) {
        Label first = code.newLabel();
        Label second = code.newLabel();
        Label left = code.newLabel();
        code.with(JsrInstruction.of(first)).iconst_m1().ireturn();
        code.labelBinding(first).astore(2).iload(1).ifne(left).with(RetInstruction.of(2));
        code.labelBinding(left).iload(1).with(JsrInstruction.of(second)).iload(1).ireturn();
        code.labelBinding(second).swap().ineg().istore(1).astore(2).iinc(1, 10).with(RetInstruction.of(2));
    }

    static void hasDeadHandler(CodeBuilder code) {
        Label dead = code.newLabel();
        Label handler = code.newLabel();
        Label live = code.newLabel();
        code.goto_(live).labelBinding(dead).nop().labelBinding(handler).pop().iconst_0();
        pause(code.labelBinding(live)).iload(1).ireturn().exceptionCatchAll(dead, handler, handler);
    }

    /** The number looks like a reference into the heap. An argument of 2 goes around the merge. */
    static void mergesNumberAndReference(CodeBuilder code, boolean numberIsFirst) {
        Label second = code.newLabel();
        Label merged = code.newLabel();
        Label around = code.newLabel();
        Runnable number = () -> code.ldc(0x10000003);
        Runnable reference = () -> code.aload(0);
        code.iload(1).iconst_2().if_icmpeq(around).iload(1).ifeq(second);
        (numberIsFirst ? number : reference).run();
        code.goto_(merged).labelBinding(second);
        (numberIsFirst ? reference : number).run();
        pause(code.labelBinding(merged)).iload(1).ireturn();
        pause(code.labelBinding(around).iload(1)).ireturn();
        List<VerificationTypeInfo> locals = List.of(ObjectVerificationTypeInfo.of(SUBJECT), SimpleVerificationTypeInfo.INTEGER);
        code.with(StackMapTableAttribute.of(List.of(StackMapFrameInfo.of(second, locals, List.of()),
            StackMapFrameInfo.of(merged, locals, List.of(SimpleVerificationTypeInfo.TOP)),
            StackMapFrameInfo.of(around, locals, List.of()))));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        run(61, code -> mergesNumberAndReference(code, true)); // expect: 0 1 2
        run(61, code -> mergesNumberAndReference(code, false)); // expect: 0 1 2
        run(49, OtherCompilersCode::returnsPastDroppedAddress); // expect: 0 1 2
        run(49, OtherCompilersCode::breaksOutOfManyFinallyBlocks); // expect: 3030 30 30
        run(49, OtherCompilersCode::catchesInsideSubroutine); // expect: 40 7 3
        run(49, OtherCompilersCode::reusesLocalOfAbandonedSubroutine); // expect: -1 9 8
        run(49, OtherCompilersCode::hasDeadHandler); // expect: 0 1 2

        int abstractFlags = ClassFile.ACC_PUBLIC | ClassFile.ACC_ABSTRACT;
        System.out.println(define(FILES.build(SUBJECT, builder -> builder
            .withVersion(46, 0)
            .withFlags(abstractFlags | ClassFile.ACC_INTERFACE)
            .withMethod("old", MTD_void, abstractFlags | ClassFile.ACC_SYNCHRONIZED, _ -> {})))); // expect: interface Subject
    }
}
