import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;

/** A loader is no longer bound to a class that has been unloaded, in whichever order its partners died. */
public class AgreementAfterUnloading {
    static final MethodTypeDesc TAKES_DRIVER = MethodTypeDesc.of(CD_void, ClassDesc.of("Driver"));

    static class Loader extends ClassLoader {
        Loader(ClassLoader parent) {
            super(parent);
        }

        Class<?> define(String name, Consumer<ClassBuilder> members) {
            byte[] bytes = ClassFile.of().build(ClassDesc.of(name),
                    type -> members.accept(type.withFlags(ClassFile.ACC_PUBLIC)));
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static WeakReference<Loader> runPlugin(Loader application) throws Exception {
        var plugin = new Loader(application);
        Class.forName("Driver", false, plugin);
        plugin.define("Plugin", type -> type.withMethodBody("run", MTD_void, ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC,
                code -> code.aconst_null().invokestatic(ClassDesc.of("Server"), "use", TAKES_DRIVER).return_()))
                .getMethod("run").invoke(null);
        return new WeakReference<>(plugin);
    }

    static void awaitUnloading(WeakReference<Loader> loader) {
        while (!loader.refersTo(null))
            System.gc();
    }

    static WeakReference<Loader> runApplication(Loader server) throws Exception {
        var application = new Loader(server);
        application.define("Driver", type -> {});
        awaitUnloading(runPlugin(application));
        return new WeakReference<>(application);
    }

    public static void main(String[] args) throws Exception {
        var server = new Loader(null);
        server.define("Server", type -> type.withMethodBody("use", TAKES_DRIVER,
                ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code -> code.return_()));
        awaitUnloading(runApplication(server));
        awaitUnloading(runApplication(server));
        System.out.println(server.define("Driver", type -> {})); // expect: class Driver
    }
}
