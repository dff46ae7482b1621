import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/** A loader of the classes that a case builds. Each is defined when the VM first asks for it. */
public class Maker extends ClassLoader {
    static final MethodTypeDesc INT_TO_INT = MethodTypeDesc.of(CD_int, CD_int);
    static final ClassDesc OPERATOR = ClassDesc.of(IntUnaryOperator.class.getName());
    static final ClassDesc SUBJECT = ClassDesc.of("Subject");

    final Map<String, byte[]> files = new HashMap<>();
    ClassFile format = ClassFile.of(ClassHierarchyResolverOption.of(_ -> ClassHierarchyResolver.ClassHierarchyInfo.ofClass(CD_Object)));

    static ClassDesc named(String prefix, int number) {
        return ClassDesc.of(prefix + number);
    }

    Maker addClass(ClassDesc name, ClassDesc parent, Consumer<ClassBuilder> members) {
        files.put(name.displayName(), format.build(name, builder -> members.accept(builder.withFlags(ACC_PUBLIC).withSuperclass(parent)
                .withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_()))));
        return this;
    }

    Maker addInterface(ClassDesc name, Consumer<ClassBuilder> members) {
        files.put(name.displayName(), format.build(name, builder -> members.accept(builder.withFlags(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT))));
        return this;
    }

    /** The body has its argument in local 1. */
    IntUnaryOperator operator(Consumer<ClassBuilder> members, Consumer<CodeBuilder> body) throws ReflectiveOperationException {
        addClass(SUBJECT, CD_Object, members.andThen(builder -> builder.withInterfaceSymbols(OPERATOR)
                .withMethodBody("applyAsInt", INT_TO_INT, ACC_PUBLIC, body)));
        return (IntUnaryOperator) instance(SUBJECT);
    }

    Object instance(ClassDesc name) throws ReflectiveOperationException {
        return loadClass(name.displayName()).getConstructor().newInstance();
    }

    Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (!files.containsKey(name)) {
            throw new ClassNotFoundException(name);
        }
        return define(files.get(name));
    }
}
