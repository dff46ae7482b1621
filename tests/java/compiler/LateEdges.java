import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Eclipse's compiler puts a loop's test at its bottom, so the body is met after the code that follows the loop.
 * What was learned about an argument there does not hold on the way in from the body.
 */
public class LateEdges {
    /** {@code done: { while (count-- > 0) { if (count == 2) break done; } count = array.length; } return array == null;} */
    static void writeBody(CodeBuilder code) {
        Label body = code.newLabel();
        Label test = code.newLabel();
        Label done = code.newLabel();
        Label isNull = code.newLabel();
        code.goto_(test);
        code.labelBinding(body).iload(1).iconst_2().if_icmpeq(done);
        code.labelBinding(test).iload(1).iinc(1, -1).ifgt(body);
        code.aload(0).arraylength().istore(1);
        code.labelBinding(done).aload(0).ifnull(isNull).iconst_0().ireturn();
        code.labelBinding(isNull).iconst_1().ireturn();
    }

    public static void main(String[] arguments) throws Throwable {
        MethodTypeDesc type = MethodTypeDesc.of(CD_boolean, CD_int.arrayType(), CD_int);
        byte[] bytes = ClassFile.of().build(ClassDesc.of("BottomTested"),
                builder -> builder.withMethodBody("isNull", type, ClassFile.ACC_STATIC, LateEdges::writeBody));
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle isNull = lookup.findStatic(lookup.defineClass(bytes), "isNull",
                MethodType.methodType(boolean.class, int[].class, int.class));
        int nulls = 0;
        for (int i = 0; i < 1000; i++) {
            nulls += (boolean) isNull.invokeExact((int[]) null, 5) ? 1 : 0;
        }
        System.out.println(nulls); // expect: 1000
    }
}
