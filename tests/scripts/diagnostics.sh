#!/usr/bin/env bash
# Every platform bean can be read, the diagnostic commands answer, and the heap is sized as flags ask.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat > Probe.java <<'END'
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import javax.management.*;

public class Probe {
    record Leak(long[] data, Leak next) {}

    static Leak leaked;

    public static void main(String[] args) throws Exception {
        leaked = new Leak(null, new Leak(null, null));
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        for (ObjectName name : server.queryNames(new ObjectName("java.lang:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
                }
            }
        }
        for (String command : args) {
            System.out.println(server.invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), command,
                    new Object[] {new String[0]}, new String[] {String[].class.getName()}));
        }
        Thread parked = Thread.ofVirtual().name("sleeper").start(() -> {
            synchronized (Probe.class) {
                java.util.concurrent.locks.LockSupport.park();
            }
        });
        while (parked.getState() != Thread.State.WAITING) Thread.yield();
        Path dump = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
    }
}
END
"$javac" Probe.java
"$java" Probe threadPrint gcClassHistogram vmNativeMemory > commands.txt
expect 0 'at Probe.main(Probe.java:' cat commands.txt
expect 0 "2             32  Probe\$Leak" cat commands.txt
expect 0 'MB resident: Java heap' cat commands.txt
expect 0 '"sleeper" virtual WAITING' cat threads.txt
expect 0 '- locked <java.lang.Class' grep -A9 sleeper threads.txt

expect 0 "MaxHeapSize                              = 805306368" "$java" -XX:MaxRAM=1g -XX:MaxRAMPercentage=75.0 -XX:+PrintFlagsFinal -version
