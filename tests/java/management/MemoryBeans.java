// flags: -Xmx64m
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The pools follow the heap, and listeners hear of collections and thresholds. */
public class MemoryBeans {
    static byte[] kept;

    public static void main(String[] args) throws InterruptedException {
        var heard = new LinkedBlockingQueue<String>();
        var full = ManagementFactory.getGarbageCollectorMXBeans().getLast();
        ((NotificationEmitter) full).addNotificationListener((notification, _) -> {
            var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
            if (info.getGcCause().equals("System.gc()"))
                heard.add(info.getGcAction() + " " + (info.getGcInfo().getMemoryUsageAfterGc().get("G1 Old Gen").getUsed() > 20 << 20));
        }, null, null);
        MemoryPoolMXBean old = null;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().endsWith("Old Gen")) old = pool;
            if (pool.getPeakUsage().getUsed() < 0 || pool.getMemoryManagerNames().length == 0) throw new AssertionError();
        }
        var crossed = new LinkedBlockingQueue<String>();
        var memory = ManagementFactory.getMemoryMXBean();
        ((NotificationEmitter) memory).addNotificationListener((notification, _) -> crossed.add(notification.getType()), null, null);
        old.setUsageThreshold(16 << 20);

        kept = new byte[20 << 20];
        long count = full.getCollectionCount();
        System.gc();
        System.out.println(full.getCollectionCount() > count); // expect: true
        System.out.println(heard.take()); // expect: end of major GC true
        System.out.println(crossed.take()); // expect: java.management.memory.threshold.exceeded
        System.out.println(memory.getHeapMemoryUsage().getMax() >> 20); // expect: 64
        System.out.println(old.getCollectionUsage().getUsed() > kept.length); // expect: true
        System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xmx64m")); // expect: true
        System.out.println(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 400); // expect: true
    }
}
