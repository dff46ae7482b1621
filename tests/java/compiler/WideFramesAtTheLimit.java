import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.function.IntUnaryOperator;

/** Optimized code has a small frame even for a method with thousands of locals, and may leave it at the stack's end. */
public class WideFramesAtTheLimit {
    static final int LAST_LOCAL = 30_000;
    static IntUnaryOperator wide;

    static void writeAbsolute(CodeBuilder code) {
        Label isNegative = code.newLabel();
        code.iload(1).istore(LAST_LOCAL).iload(1).iflt(isNegative).iload(LAST_LOCAL).ireturn();
        code.labelBinding(isNegative).iload(LAST_LOCAL).ineg().ireturn();
    }

    static Class<?> defineWide() throws Exception {
        return MethodHandles.lookup().defineClass(ClassFile.of().build(ClassDesc.of("Wide"), builder -> builder
                .withInterfaceSymbols(ClassDesc.of(IntUnaryOperator.class.getName()))
                .withMethodBody(INIT_NAME, MTD_void, 0,
                        code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_())
                .withMethodBody("applyAsInt", MethodTypeDesc.of(CD_int, CD_int), ClassFile.ACC_PUBLIC,
                        WideFramesAtTheLimit::writeAbsolute)));
    }

    static int descend() {
        try {
            return descend();
        } catch (StackOverflowError full) {
            return wide.applyAsInt(-7);
        }
    }

    public static void main(String[] arguments) throws Exception {
        wide = (IntUnaryOperator) defineWide().getDeclaredConstructor().newInstance();
        for (int i = 0; i < 10_000; i++) {
            wide.applyAsInt(i);
        }
        System.out.println(descend()); // expect: 7
    }
}
