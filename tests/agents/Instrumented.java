import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.classfile.*;
import java.lang.constant.*;
import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.function.*;

/** Its own agent: it changes classes as they load, and later, and prints what they then do. */
public class Instrumented {
    static class Subject {
        private static int secret = 7;

        static String word() {
            return "word-1";
        }

        static String around(Runnable middle) {
            String before = word();
            middle.run();
            IntSupplier reader = () -> secret;
            return before + " frame-1 " + word() + " " + reader.getAsInt();
        }
    }

    interface Action {
        void run() throws Exception;
    }

    static Instrumentation instrumentation;
    static volatile UnaryOperator<byte[]> change = bytes -> replace(bytes, "word-1", "word-2");
    static boolean isDue;

    static byte[] replace(byte[] bytes, String old, String text) {
        return new String(bytes, ISO_8859_1).replace(old, text).getBytes(ISO_8859_1);
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
        given.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return "Instrumented$Subject".equals(name) ? change.apply(bytes) : null;
            }
        }, true);
    }

    static void retransform(UnaryOperator<byte[]> with) {
        change = with;
        try {
            instrumentation.retransformClasses(Subject.class);
        } catch (Throwable refusal) {
            System.out.println(refusal.getClass().getSimpleName() + ", still " + Subject.word());
        }
    }

    static UnaryOperator<byte[]> transforming(ClassTransform transform) {
        return bytes -> ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS).transformClass(ClassFile.of().parse(bytes), transform);
    }

    static void replaceUnderOptimizedFrames() {
        Runnable middle = () -> {
            if (isDue) retransform(bytes -> replace(replace(bytes, "word-1", "word-3"), "frame-1", "frame-3"));
        };
        String last = null;
        for (int i = 0; i <= 30_000; i++) {
            isDue = i == 30_000;
            last = Subject.around(middle);
        }
        System.out.println(last);
        System.out.println(Subject.around(() -> {}));
    }

    static void offerBadClasses() {
        retransform(bytes -> Arrays.copyOf(bytes, 50));
        retransform(transforming(ClassTransform.endHandler(type -> type.withField("more", ConstantDescs.CD_int, 0))));
        retransform(bytes -> replace(bytes, "around", "beyond"));
        retransform(transforming(ClassTransform.transformingMethodBodies(method -> method.methodName().equalsString("word"),
                (code, element) -> code.with(element instanceof Instruction load && load.opcode() == Opcode.LDC
                        ? java.lang.classfile.instruction.ConstantInstruction.ofIntrinsic(Opcode.ICONST_1) : element))));
        retransform(bytes -> { throw new IllegalStateException(); });
        System.out.println(Subject.word());
    }

    /** Each method gets a nop, and the constants are numbered anew, while other threads run that code. */
    static void changeEverything() throws Exception {
        Thread user = Thread.ofPlatform().daemon().start(() -> {
            for (int i = 0; true; i++) {
                if (!String.format("%05d", i % 1000).equals(("" + (100_000 + i % 1000)).substring(1))) throw new AssertionError();
            }
        });
        ClassFile files = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return old == null ? null : files.transformClass(files.parse(bytes),
                        ClassTransform.transformingMethodBodies(new CodeTransform() {
                            public void atStart(CodeBuilder code) { code.nop(); }
                            public void accept(CodeBuilder code, CodeElement element) { code.with(element); }
                        }));
            }
        }, true);
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (instrumentation.isModifiableClass(type) && type.getName().matches("java\\.(lang|util)\\.[A-Z].*")) instrumentation.retransformClasses(type);
        }
        System.out.println("still running: " + user.isAlive());
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(Subject.word());
        replaceUnderOptimizedFrames();
        offerBadClasses();
        changeEverything();
    }
}
