import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A thread that only links a class never waits for its initializer, which may be waiting for that thread. */
public class LinkingBesideInitialization extends ClassLoader {
    static final AtomicInteger arrivals = new AtomicInteger();
    static volatile CountDownLatch linked;

    public static void awaitLinking() throws InterruptedException {
        if (!linked.await(20, TimeUnit.SECONDS))
            throw new AssertionError("linking waited for the initializer");
    }

    /** Spins, so that both threads are running when it returns. */
    static void meet() {
        for (int i = 0; i < 3; i++) {
            int both = (arrivals.incrementAndGet() + 1) / 2 * 2;
            while (arrivals.get() < both)
                Thread.onSpinWait();
        }
    }

    Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    public static void main(String[] args) throws Exception {
        // So many methods make linking long enough for the two threads to meet in it.
        byte[] wide = ClassFile.of().build(ClassDesc.of("Wide"), type -> {
            type.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_INTERFACE | ClassFile.ACC_ABSTRACT);
            for (int i = 0; i < 30_000; i++)
                type.withMethod("m" + i, MTD_void, ClassFile.ACC_PUBLIC | ClassFile.ACC_ABSTRACT, method -> {});
        });
        var loader = new LinkingBesideInitialization();
        loader.define(wide);
        for (int round = 0; round < 10; round++) {
            Class<?> subject = loader.define(ClassFile.of().build(ClassDesc.of("Subject" + round), type -> type
                    .withInterfaceSymbols(ClassDesc.of("Wide"))
                    .withMethodBody(CLASS_INIT_NAME, MTD_void, ClassFile.ACC_STATIC, code -> code
                            .invokestatic(ClassDesc.of("LinkingBesideInitialization"), "awaitLinking", MTD_void)
                            .return_())));
            CountDownLatch latch = linked = new CountDownLatch(1);
            Thread.ofPlatform().start(() -> {
                meet();
                subject.getDeclaredFields();
                latch.countDown();
            });
            meet();
            Class.forName(subject.getName(), true, loader);
        }
        System.out.println("no deadlock"); // expect: no deadlock
    }
}
