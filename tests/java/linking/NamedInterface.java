import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashSet;

/** invokeinterface requires the interface that it names, not only the one that declares the method. */
public class NamedInterface {
    public static void main(String[] args) throws Exception {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Caller"), type -> type.withMethodBody("call",
                MethodTypeDesc.of(CD_Object, CD_Object), ClassFile.ACC_STATIC,
                code -> code.aload(0).invokeinterface(CD_List, "stream", MethodTypeDesc.of(ClassDesc.of("java.util.stream.Stream")))
                        .areturn()));
        var call = MethodHandles.lookup().defineClass(bytes).getDeclaredMethod("call", Object.class);
        try {
            call.invoke(null, new HashSet<>());
        } catch (InvocationTargetException e) {
            System.out.println(e.getCause().getMessage());
            // expect: Class java.util.HashSet does not implement the requested interface java.util.List
        }
        System.out.println(call.invoke(null, new ArrayList<>()) != null); // expect: true
    }
}
