import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.MethodTypeDesc;
import java.util.function.IntUnaryOperator;
import java.util.function.ObjIntConsumer;

/** Classes that fill their constant pool with one kind of thing, and use all of it. A size is the count of constants. */
public class Constants {
    static final int USES_IN_A_METHOD = 2000;

    /** Each use adds one to the int on the stack. */
    static void useAll(int size, int constantsEach, ObjIntConsumer<ClassBuilder> declare, ObjIntConsumer<CodeBuilder> use) throws Exception {
        int count = (size - 150) / constantsEach;
        IntUnaryOperator subject = new Maker().operator(builder -> {
            for (int i = 0; i < count; i++) {
                declare.accept(builder, i);
            }
            for (int i = 0; i < count; i += USES_IN_A_METHOD) {
                int first = i;
                builder.withMethodBody("part" + first, Maker.INT_TO_INT, ACC_PRIVATE, code -> {
                    code.iload(1);
                    for (int j = first; j < Math.min(count, first + USES_IN_A_METHOD); j++) {
                        use.accept(code, j);
                    }
                    code.ireturn();
                });
            }
        }, code -> {
            for (int i = 0; i < count; i += USES_IN_A_METHOD) {
                code.aload(0).iload(1).invokevirtual(Maker.SUBJECT, "part" + i, Maker.INT_TO_INT).istore(1);
            }
            code.constantPool().utf8Entry("Code");
            code.constantPool().classEntry(Maker.OPERATOR);
            for (int i = 0; code.constantPool().size() < size; i++) {
                code.constantPool().intEntry(-i - 1);
            }
            code.iload(1).ireturn();
        });
        for (int i = 0; i < 3; i++) {
            Limits.check(count + i, subject.applyAsInt(i));
            System.gc();
        }
        subject.getClass().getDeclaredFields();
        subject.getClass().getDeclaredMethods();
    }

    static void strings(int size) throws Exception {
        useAll(size, 2, (_, _) -> {}, (code, i) -> code.ldc("text" + i).invokevirtual(CD_String, "length", MethodTypeDesc.of(CD_int))
                .iconst_0().iand().iadd().iconst_1().iadd());
    }

    static void fields(int size) throws Exception {
        useAll(size, 3, (builder, i) -> builder.withField("f" + i, CD_int, 0), (code, i) -> code.aload(0).iconst_1()
                .putfield(Maker.SUBJECT, "f" + i, CD_int).aload(0).getfield(Maker.SUBJECT, "f" + i, CD_int).iadd());
    }

    static void staticFields(int size) throws Exception {
        useAll(size, 3, (builder, i) -> builder.withField("f" + i, CD_int.arrayType(), ACC_STATIC), (code, i) -> code.iconst_1()
                .newarray(java.lang.classfile.TypeKind.INT).putstatic(Maker.SUBJECT, "f" + i, CD_int.arrayType())
                .getstatic(Maker.SUBJECT, "f" + i, CD_int.arrayType()).arraylength().iadd());
    }

    static void methods(int size) throws Exception {
        useAll(size, 3, (builder, i) -> builder.withMethodBody("m" + i, MethodTypeDesc.of(CD_int), ACC_PUBLIC, code -> code.iconst_1().ireturn()),
                (code, i) -> code.aload(0).invokevirtual(Maker.SUBJECT, "m" + i, MethodTypeDesc.of(CD_int)).iadd());
    }

    /** An interface has that many methods, a class implements them, and a subclass overrides them. */
    static void overrides(int size) throws Exception {
        int count = size - 150;
        Maker maker = new Maker().addInterface(Maker.named("I", 0), builder -> {
            for (int i = 0; i < count; i++) {
                builder.withMethod("m" + i, Maker.INT_TO_INT, ACC_PUBLIC | ACC_ABSTRACT, _ -> {});
            }
        });
        for (int level = 0; level < 2; level++) {
            int answer = level;
            maker.addClass(Maker.named("C", level), level == 0 ? CD_Object : Maker.named("C", 0), builder -> {
                builder.withInterfaceSymbols(Maker.named("I", 0));
                for (int i = 0; i < count; i++) {
                    builder.withMethodBody("m" + i, Maker.INT_TO_INT, ACC_PUBLIC, code -> code.loadConstant(answer).ireturn());
                }
            });
        }
        Limits.check(1, maker.loadClass("I0").getMethod("m" + (count - 1), int.class).invoke(maker.instance(Maker.named("C", 1)), 0));
    }
}
