import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.util.function.IntSupplier;

/** A class that lacks a method must not be served by the one implementation that a sibling has. */
public class MissingImplementation {
    public abstract static class Base implements IntSupplier {}

    public static class Whole extends Base {
        @Override
        public int getAsInt() {
            return 1;
        }
    }

    static Base define(String name) throws Exception {
        ClassDesc base = Base.class.describeConstable().orElseThrow();
        byte[] bytes = ClassFile.of().build(ClassDesc.of(name), builder -> builder.withSuperclass(base)
                .withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(base, INIT_NAME, MTD_void).return_()));
        return (Base) MethodHandles.lookup().defineClass(bytes).getConstructor().newInstance();
    }

    static int call(Base base) {
        return base.getAsInt();
    }

    public static void main(String[] arguments) throws Exception {
        Base whole = new Whole();
        Base lacking = define("Lacking");
        int total = 0;
        for (int i = 0; i < 300_000; i++) {
            total += call(whole);
        }
        System.out.println(total); // expect: 300000
        try {
            System.out.println(call(lacking));
        } catch (AbstractMethodError error) {
            System.out.println("refused"); // expect: refused
        }
    }
}
