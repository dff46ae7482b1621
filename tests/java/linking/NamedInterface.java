import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Vector;

/** invokeinterface requires the interface that it names, not only the one that declares the method. */
public class NamedInterface {
    public static void main(String[] args) throws Exception {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Caller"), type -> type.withMethodBody("call",
                MethodTypeDesc.of(CD_Object, CD_Object), ClassFile.ACC_STATIC,
                code -> code.aload(0).invokeinterface(CD_List, "stream", MethodTypeDesc.of(ClassDesc.of("java.util.stream.Stream")))
                        .areturn()));
        var call = MethodHandles.lookup().defineClass(bytes).getDeclaredMethod("call", Object.class);
        Object[] lists = {new ArrayList<>(), new LinkedList<>(), new Vector<>(), List.of()};
        var messages = new HashSet<String>();
        int refused = 0;
        for (int i = 0; i < 40_000; i++) {
            try {
                call.invoke(null, i % 1000 == 0 ? new HashSet<>() : lists[i % lists.length]);
            } catch (InvocationTargetException e) {
                messages.add(e.getCause().getMessage());
                refused++;
            }
        }
        System.out.println(messages);
        // expect: [Class java.util.HashSet does not implement the requested interface java.util.List]
        System.out.println(refused); // expect: 40
    }
}
