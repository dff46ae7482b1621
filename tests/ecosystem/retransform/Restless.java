import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/** Each round changes the last letter of every class's source file name, so that no version is the one before. */
public class Restless implements ClassFileTransformer {
    static final AtomicInteger ROUNDS = new AtomicInteger();

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        byte[] file = (name.substring(name.lastIndexOf('/') + 1).split("\\$", -1)[0] + ".java").getBytes();
        for (int at = bytes.length - file.length; old != null && at >= 0; at--) {
            if (bytes[at] == file[0] && Arrays.equals(bytes, at, at + file.length, file, 0, file.length)) {
                bytes[at + file.length - 1] = (byte) ('b' + ROUNDS.get() % 20);
                return bytes;
            }
        }
        return null;
    }

    static long metadataMegabytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
                .mapToLong(pool -> pool.getUsage().getUsed()).sum() >> 20;
    }

    static void retransformAll(Instrumentation instrumentation) {
        try {
            instrumentation.retransformClasses(Arrays.stream(instrumentation.getAllLoadedClasses())
                    .filter(instrumentation::isModifiableClass).toArray(Class<?>[]::new));
            ROUNDS.incrementAndGet();
        } catch (Exception e) {
            System.out.println("failed: " + e);
        }
    }

    public static void premain(String options, Instrumentation instrumentation) {
        var transformer = new Restless();
        transformer.transform(null, "Restless", Restless.class, null, new byte[100]);
        instrumentation.addTransformer(transformer, true);
        Thread worker = Thread.ofPlatform().daemon().start(() -> {
            for (int round = 1; round <= 30; round++) {
                retransformAll(instrumentation);
                if (round % 10 == 0) {
                    System.gc();
                    System.out.println("measured " + metadataMegabytes() + " MB of metadata after " + round + " rounds");
                }
                java.util.concurrent.locks.LockSupport.parkNanos(200_000_000);
            }
        });
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                worker.join();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            System.out.println(ROUNDS + " rounds");
        }));
    }
}
