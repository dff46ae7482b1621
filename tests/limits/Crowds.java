import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;

/** Many classes, and many threads. A size is their number. */
public class Crowds {
    static final String PLACEHOLDER = "C00000000";

    interface Definer {
        Class<?> define(byte[] bytes) throws Exception;
    }

    public abstract static class Base implements IntUnaryOperator {}

    static Object garbage;
    static int turns;

    static WeakReference<Class<?>> defineAndCall(int count, Definer definer) throws Exception {
        byte[] model = new Maker().addClass(ClassDesc.of(PLACEHOLDER), ClassDesc.of(Base.class.getName()), builder -> builder
                .withField("kept", CD_Object, ACC_STATIC)
                .withMethodBody("applyAsInt", Maker.INT_TO_INT, ACC_PUBLIC, code -> code.aload(0)
                        .putstatic(ClassDesc.of(PLACEHOLDER), "kept", CD_Object).iload(1).iconst_1().iadd().ireturn())).files.get(PLACEHOLDER);
        String text = new String(model, StandardCharsets.ISO_8859_1);
        List<Base> all = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            byte[] bytes = text.replace(PLACEHOLDER, "C" + (10_000_000 + i)).getBytes(StandardCharsets.ISO_8859_1);
            all.add((Base) definer.define(bytes).getConstructor().newInstance());
        }
        int sum = 0;
        for (int round = 0; round < 10; round++) {
            for (Base each : all) {
                sum = each.applyAsInt(sum);
            }
        }
        Limits.check(count * 10, sum);
        return new WeakReference<>(all.getFirst().getClass());
    }

    static void awaitUnloading(WeakReference<Class<?>> first) {
        for (int i = 0; i < 10 && !first.refersTo(null); i++) {
            System.gc();
        }
        Limits.check(true, first.refersTo(null));
    }

    static void classesInOneLoader(int count) throws Exception {
        awaitUnloading(defineAndCall(count, new Maker()::define));
    }

    static void classesInOwnLoaders(int count) throws Exception {
        awaitUnloading(defineAndCall(count, bytes -> new Maker().define(bytes)));
    }

    static void hiddenClasses(int count) throws Exception {
        awaitUnloading(defineAndCall(count, bytes -> MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass()));
    }

    static void permanentClasses(int count) throws Exception {
        defineAndCall(count, MethodHandles.lookup()::defineClass);
    }

    /** All wait on one monitor while they are collected, listed and dumped; then they contend for it. */
    static void threads(int count) throws Exception {
        Object lock = new Object();
        CountDownLatch waiting = new CountDownLatch(count);
        List<Thread> threads = new ArrayList<>();
        turns = 0;
        for (int i = 0; i < count; i++) {
            threads.add(Thread.ofPlatform().start(() -> {
                synchronized (lock) {
                    waiting.countDown();
                    try {
                        while (turns == 0) {
                            lock.wait();
                        }
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                    garbage = new byte[10_000];
                    turns++;
                }
            }));
        }
        waiting.await();
        System.gc();
        Limits.check(true, Thread.getAllStackTraces().keySet().containsAll(threads));
        Limits.check(true, ManagementFactory.getThreadMXBean().dumpAllThreads(true, true).length > count);
        long[] ids = threads.stream().mapToLong(Thread::threadId).toArray();
        Limits.check(count, ManagementFactory.getThreadMXBean().getThreadInfo(ids).length);
        synchronized (lock) {
            turns = 1;
            lock.notifyAll();
            Limits.check(true, ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null);
        }
        for (Thread thread : threads) {
            thread.join();
        }
        Limits.check(count + 1, turns);
    }
}
