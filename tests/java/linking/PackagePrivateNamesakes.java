import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Supplier;

/** An interface call takes the nearest declaration, though methods of other packages have the same signature. */
public class PackagePrivateNamesakes extends ClassLoader {
    Class<?> define(String name, String parent, int access) {
        byte[] bytes = ClassFile.of().build(ClassDesc.of(name), type -> {
            type.withFlags(ClassFile.ACC_PUBLIC).withSuperclass(ClassDesc.of(parent));
            if (access == ClassFile.ACC_PUBLIC)
                type.withInterfaceSymbols(ClassDesc.of("java.util.function.Supplier"));
            type.withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                    code -> code.aload(0).invokespecial(ClassDesc.of(parent), INIT_NAME, MTD_void).return_());
            type.withMethodBody("get", MethodTypeDesc.of(CD_Object), access, code -> code.ldc(name).areturn());
        });
        return defineClass(name, bytes, 0, bytes.length);
    }

    public static void main(String[] args) throws Exception {
        var loader = new PackagePrivateNamesakes();
        loader.define("one.Top", "java.lang.Object", 0);
        loader.define("two.Middle", "one.Top", 0);
        for (String name : new String[] {"one.Bottom", "two.Bottom", "three.Bottom"}) {
            Class<?> bottom = loader.define(name, "two.Middle", ClassFile.ACC_PUBLIC);
            System.out.println(((Supplier<?>) bottom.getConstructor().newInstance()).get());
        }
        // expect: one.Bottom
        // expect: two.Bottom
        // expect: three.Bottom
    }
}
