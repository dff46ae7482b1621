import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;

/** The verifier refuses unsound code, by stack maps in new class files and by inference in old ones. */
public class UnsoundCode extends ClassLoader {
    static final ClassDesc SUBJECT = ClassDesc.of("Subject");

    static String outcome(int version, Consumer<CodeBuilder> code) {
        byte[] bytes = ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).build(SUBJECT, builder -> builder
            .withVersion(version, 0)
            .withFlags(ClassFile.ACC_PUBLIC)
            .withMethodBody("run", MethodTypeDesc.of(CD_String, CD_Object), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code));
        try {
            return (String) new UnsoundCode().defineClass(null, bytes, 0, bytes.length).getMethod("run", Object.class).invoke(null, "ran");
        } catch (LinkageError | ReflectiveOperationException e) {
            return e.getClass().getSimpleName();
        }
    }

    static void check(Consumer<CodeBuilder> code) {
        System.out.println(outcome(49, code) + " " + outcome(50, code) + " " + outcome(69, code));
    }

    public static void main(String[] args) {
        check(code -> code.aload(0).checkcast(CD_String).areturn()); // expect: ran ran ran
        check(code -> code.aload(0).areturn()); // expect: VerifyError VerifyError VerifyError
        check(code -> code.iconst_1().areturn()); // expect: VerifyError VerifyError VerifyError
        check(code -> code.iload(0).pop().aconst_null().areturn()); // expect: VerifyError VerifyError VerifyError
        check(code -> code.new_(CD_String).areturn()); // expect: VerifyError VerifyError VerifyError
        check(code -> code.lconst_0().swap().pop2().aconst_null().areturn()); // expect: VerifyError VerifyError VerifyError
        check(code -> code.aload(0).invokevirtual(CD_Object, "clone", MethodTypeDesc.of(CD_Object))
            .checkcast(CD_String).areturn()); // expect: VerifyError VerifyError VerifyError
        check(code -> code.aload(0).checkcast(ClassDesc.of("Absent")).areturn());
        // expect: NoClassDefFoundError NoClassDefFoundError NoClassDefFoundError
        check(code -> {
            Label target = code.newLabel();
            code.goto_(target).labelBinding(target).ldc("branched").areturn();
        }); // expect: branched branched VerifyError
    }
}
