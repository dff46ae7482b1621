package concurrency;

import static org.openjdk.jcstress.annotations.Expect.*;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.IntSupplier;
import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** Each state has a loader of its own, so that the actors race to load, link and initialize fresh classes. */
public class ClassInitialization {
    public static class Base {
        static int runs;
        static int[] table = new int[200];

        static {
            runs++;
            java.util.Arrays.fill(table, 1);
        }
    }

    public static class Derived extends Base {
        static int sum;

        static {
            runs++;
            for (int cell : table) {
                sum += cell;
            }
        }

        static int sum() {
            return sum;
        }
    }

    public static class Failing {
        static int value = 1 / Base.table[0] / (Base.runs - 1);
    }

    public static class ByField implements IntSupplier {
        public int getAsInt() {
            return Derived.sum + Base.runs;
        }
    }

    public static class ByCall implements IntSupplier {
        public int getAsInt() {
            return Derived.sum() + Base.runs;
        }
    }

    public static class ByFailure implements IntSupplier {
        public int getAsInt() {
            try {
                return Failing.value;
            } catch (ExceptionInInitializerError e) {
                return 1;
            } catch (NoClassDefFoundError e) {
                return 2;
            }
        }
    }

    static class Loader extends ClassLoader {
        static final java.util.Map<String, byte[]> FILES = new java.util.concurrent.ConcurrentHashMap<>();

        static {
            registerAsParallelCapable();
        }

        Loader() {
            super(null);
        }

        static byte[] read(String name) {
            try (InputStream file = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
                return file.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        protected Class<?> findClass(String name) {
            byte[] file = FILES.computeIfAbsent(name, Loader::read);
            return defineClass(name, file, 0, file.length);
        }

        IntSupplier make(Class<? extends IntSupplier> model) {
            try {
                return (IntSupplier) loadClass(model.getName()).getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "202, 202", expect = ACCEPTABLE)
    public static class OnceAndWhole {
        final Loader loader = new Loader();
        final IntSupplier byField = loader.make(ByField.class), byCall = loader.make(ByCall.class);

        @Actor
        public void one(II_Result r) {
            r.r1 = byField.getAsInt();
        }

        @Actor
        public void two(II_Result r) {
            r.r2 = byCall.getAsInt();
        }
    }

    /** Both actors also race to resolve one instruction. */
    @JCStressTest
    @State
    @Outcome(id = "202, 202", expect = ACCEPTABLE)
    public static class SameInstruction {
        final IntSupplier byField = new Loader().make(ByField.class);

        @Actor
        public void one(II_Result r) {
            r.r1 = byField.getAsInt();
        }

        @Actor
        public void two(II_Result r) {
            r.r2 = byField.getAsInt();
        }
    }

    @JCStressTest
    @State
    @Outcome(id = {"1, 2", "2, 1"}, expect = ACCEPTABLE)
    public static class FailsOnce {
        final IntSupplier byFailure = new Loader().make(ByFailure.class);

        @Actor
        public void one(II_Result r) {
            r.r1 = byFailure.getAsInt();
        }

        @Actor
        public void two(II_Result r) {
            r.r2 = byFailure.getAsInt();
        }
    }
}
