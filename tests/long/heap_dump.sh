#!/usr/bin/env bash
# NetBeans' heap walker, which VisualVM uses, opens a heap dump and finds the program's objects and roots.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy -DoutputDirectory=. \
    -Dartifact=org.netbeans.modules:org-netbeans-lib-profiler:RELEASE220
cat > Dump.java <<'END'
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import org.netbeans.lib.profiler.heap.*;

public class Dump {
    record Link(long number, double[] values, Link next) {}

    static short marker = -12;

    public static void main(String[] args) throws Exception {
        Link chain = null;
        for (int i = 1; i <= 1000; i++) chain = new Link(i, new double[] {i / 4.0}, chain);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap("a.hprof", true);
        java.lang.ref.Reference.reachabilityFence(chain);

        Heap heap = HeapFactory.createHeap(new File("a.hprof"));
        JavaClass links = heap.getJavaClassByName("Dump$Link");
        for (Object item : links.getInstances()) {
            Instance link = (Instance) item;
            if (heap.getGCRoot(link) instanceof JavaFrameGCRoot root) {
                System.out.println(links.getInstancesCount() + " " + link.getValueOfField("number") + " "
                        + ((PrimitiveArrayInstance) link.getValueOfField("values")).getValues() + " "
                        + heap.getJavaClassByName("Dump").getValueOfStaticField("marker") + " "
                        + root.getThreadGCRoot().getStackTrace()[root.getFrameNumber()].getMethodName() + " "
                        + (link.getRetainedSize() > 40_000));
            }
        }
    }
}
END
expect 0 "1000 1000 [250.0] -12 main true" "$java" -cp org-netbeans-lib-profiler-RELEASE220.jar Dump.java
