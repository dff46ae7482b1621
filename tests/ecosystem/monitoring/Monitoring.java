import com.sun.management.GarbageCollectionNotificationInfo;
import io.micrometer.core.instrument.binder.jvm.ClassLoaderMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmCompilationMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import jdk.management.jfr.RemoteRecordingStream;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** With no argument, prints a free port; with one, watches itself through that port. */
public class Monitoring {
    static final long MEGABYTE = 1 << 20;
    static final List<byte[]> KEPT = new ArrayList<>();
    static volatile Object sink;

    /** Allocates 1000 MB, and keeps 50. */
    static void allocate() {
        for (int i = 0; i < 1 << 20; i++) {
            sink = new byte[984];
            if (i % 20 == 0) {
                KEPT.add((byte[]) sink);
            }
        }
    }

    static void printMeter(SimpleMeterRegistry registry, String name, double least, double most, String... tags) {
        double sum = registry.find(name).tags(tags).meters().stream()
                .mapToDouble(meter -> meter.measure().iterator().next().getValue()).filter(value -> value >= 0).sum();
        System.out.println(name + " " + (sum >= least && sum <= most ? "is sensible" : sum));
    }

    static void watchMeters() throws InterruptedException {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        List.of(new JvmGcMetrics(), new JvmMemoryMetrics(), new JvmThreadMetrics(), new ClassLoaderMetrics(), new JvmCompilationMetrics())
                .forEach(binder -> binder.bindTo(registry));
        allocate();
        System.gc();
        Thread.sleep(1000);
        printMeter(registry, "jvm.memory.used", 50 * MEGABYTE, 100 * MEGABYTE, "area", "heap");
        printMeter(registry, "jvm.memory.used", MEGABYTE, 100 * MEGABYTE, "area", "nonheap");
        printMeter(registry, "jvm.gc.memory.allocated", 900 * MEGABYTE, 1200 * MEGABYTE);
        printMeter(registry, "jvm.gc.memory.promoted", MEGABYTE, 100 * MEGABYTE);
        printMeter(registry, "jvm.gc.live.data.size", 50 * MEGABYTE, 100 * MEGABYTE);
        printMeter(registry, "jvm.gc.max.data.size", Runtime.getRuntime().maxMemory() / 2, Runtime.getRuntime().maxMemory());
        printMeter(registry, "jvm.gc.pause", 2, 1000);
        printMeter(registry, "jvm.threads.live", 4, 30);
        printMeter(registry, "jvm.classes.loaded", 1000, 10_000);
        printMeter(registry, "jvm.compilation.time", 1, 60_000);
    }

    static void watchBeans(MBeanServerConnection server) throws Exception {
        BlockingQueue<String> causes = new LinkedBlockingQueue<>();
        for (GarbageCollectorMXBean collector : ManagementFactory.getPlatformMXBeans(server, GarbageCollectorMXBean.class)) {
            server.addNotificationListener(collector.getObjectName(), (notification, _) ->
                    causes.add(GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData()).getGcCause()), null, null);
        }
        server.invoke(new ObjectName("java.lang:type=Memory"), "gc", null, null);
        while (!causes.take().equals("System.gc()")) {
            continue;
        }
        System.out.println("pools: " + (ManagementFactory.getPlatformMXBeans(server, MemoryPoolMXBean.class).size() > 2));
        System.out.println(ManagementFactory.getPlatformMXBean(server, ThreadMXBean.class).getThreadInfo(Thread.currentThread().threadId()).getThreadName());
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        String[] signature = {String[].class.getName()};
        System.out.println("threads: " + server.invoke(commands, "threadPrint", new Object[] {new String[0]}, signature).toString().contains("watchBeans"));
        System.out.println(server.invoke(commands, "jfrCheck", new Object[] {new String[] {"verbose=false"}}, signature).toString().lines().findFirst().orElse(""));
    }

    static void recordRemotely(MBeanServerConnection server) throws Exception {
        BlockingQueue<String> arrivals = new LinkedBlockingQueue<>();
        try (RemoteRecordingStream stream = new RemoteRecordingStream(server)) {
            stream.setSettings(jdk.jfr.Configuration.getConfiguration("profile").getSettings());
            stream.setMaxSize(100 * MEGABYTE);
            stream.onEvent("jdk.SystemGC", event -> arrivals.add(event.getThread().getJavaName()));
            stream.startAsync();
            allocate();
            System.gc();
            System.out.println("streamed from " + arrivals.take());
            stream.dump(Path.of("remote.jfr"));
        }
    }

    static void parseAsMissionControl() throws Exception {
        IItemCollection events = JfrLoaderToolkit.loadEvents(new File("remote.jfr"));
        for (String type : List.of("jdk.GarbageCollection", "jdk.GCHeapSummary", "jdk.JVMInformation", "jdk.ActiveSetting")) {
            System.out.println(type + " " + events.apply(ItemFilters.type(type)).hasItems());
        }
        for (IItemIterable items : events.apply(ItemFilters.type("jdk.SystemGC"))) {
            for (IItem item : items) {
                IMCStackTrace stack = JfrAttributes.EVENT_STACKTRACE.getAccessor(items.getType()).getMember(item);
                System.out.println(stack.getFrames().stream().map(frame -> frame.getMethod().getMethodName()).toList());
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            System.out.println(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).getLocalPort());
            return;
        }
        watchMeters();
        JMXServiceURL address = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + arguments[0] + "/jmxrmi");
        try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
            watchBeans(connector.getMBeanServerConnection());
            recordRemotely(connector.getMBeanServerConnection());
        }
        parseAsMissionControl();
    }
}
