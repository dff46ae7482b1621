import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/**
 * The soak's agent. It keeps giving a few classes a new version, and walking every stack. A version differs only by an
 * unused constant, so the program cannot tell.
 */
public class Meddler implements ClassFileTransformer {
    static final int CLASSES_AT_ONCE = 8;

    /** A class's first new version takes memory for good. With a fixed few of them, that soon stops. */
    static final int CLASSES_FOR_EACH_CHOSEN = 64;
    static final long PAUSE_NANOSECONDS = 500_000_000;

    private int versions;

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (old == null || !Thread.currentThread().getName().equals("Meddler")) {
            return null;
        }
        ClassFile files = ClassFile.of();
        return files.transformClass(files.parse(bytes),
                ClassTransform.endHandler(builder -> builder.constantPool().utf8Entry("version " + ++versions)));
    }

    static void meddle(Instrumentation instrumentation) {
        var random = new Random();
        int lot = random.nextInt(CLASSES_FOR_EACH_CHOSEN);
        while (true) {
            LockSupport.parkNanos(PAUSE_NANOSECONDS);
            Thread.getAllStackTraces();
            List<Class> loaded = Arrays.stream(instrumentation.getAllLoadedClasses()).filter(instrumentation::isModifiableClass)
                    .filter(each -> Math.floorMod(each.getName().hashCode(), CLASSES_FOR_EACH_CHOSEN) == lot).toList();
            if (loaded.isEmpty()) {
                continue;
            }
            try {
                instrumentation.retransformClasses(
                        random.ints(CLASSES_AT_ONCE, 0, loaded.size()).distinct().mapToObj(loaded::get).toArray(Class<?>[]::new));
            } catch (LinkageError | InternalError | UnmodifiableClassException e) {
                // Programs load classes that they could never link, and the VM may be ending.
                System.err.println("Meddler: " + e);
            }
        }
    }

    public static void premain(String options, Instrumentation instrumentation) {
        instrumentation.addTransformer(new Meddler(), true);
        Thread.ofPlatform().name("Meddler").daemon().start(() -> meddle(instrumentation));
    }
}
