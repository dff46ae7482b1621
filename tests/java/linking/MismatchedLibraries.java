import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.function.Consumer;

/** Code that was compiled against another version of a library fails as the specification says. */
public class MismatchedLibraries extends ClassLoader {
    static final ClassDesc HIDDEN = ClassDesc.of("library.Hidden");
    int callers;

    Class<?> define(String name, Consumer<ClassBuilder> members) {
        byte[] bytes = ClassFile.of().build(ClassDesc.of(name), members);
        return defineClass(name, bytes, 0, bytes.length);
    }

    void run(Consumer<CodeBuilder> action) throws ReflectiveOperationException {
        try {
            define("Caller" + callers++, type -> type.withMethodBody("run", MTD_void, ACC_PUBLIC | ACC_STATIC,
                    action.andThen(CodeBuilder::return_))).getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            System.out.println(e.getCause().toString().split(" \\(")[0]);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        var loader = new MismatchedLibraries();
        loader.define("library.Hidden", type -> type.withFlags(0));
        loader.run(code -> code.ldc(MethodTypeDesc.of(CD_void, HIDDEN.arrayType())));
        // expect: java.lang.IllegalAccessError: failed to access class library.Hidden from class Caller0
        loader.run(code -> code.ldc(DynamicConstantDesc.ofNamed(BSM_NULL_CONSTANT, "_", HIDDEN)));
        // expect: java.lang.IllegalAccessError: failed to access class library.Hidden from class Caller1

        var task = ClassDesc.of("java.lang.Runnable");
        var idle = ClassDesc.of("Idle");
        loader.define("Idle", type -> type.withInterfaceSymbols(task).withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                code -> code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_()));
        loader.run(code -> code.new_(idle).dup().invokespecial(idle, INIT_NAME, MTD_void)
                .invokeinterface(task, "run", MTD_void));
        // expect: java.lang.AbstractMethodError: Receiver class Idle does not define or inherit an implementation of the resolved method 'abstract void run()' of interface java.lang.Runnable.
    }
}
