import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;

/** A dump of threads has every frame and every lock, though a Throwable's trace is cut short. */
public class DeepStacks {
    static final int DEPTH = 1200;

    static void descend(int remaining) {
        if (remaining > 0) {
            descend(remaining - 1);
            return;
        }
        Thread self = Thread.currentThread();
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {self.threadId()}, true, false)[0];
        // expect: 1024
        System.out.println(new Throwable().getStackTrace().length);
        // expect: true
        System.out.println(Thread.getAllStackTraces().get(self).length > DEPTH);
        // expect: main
        System.out.println(info.getLockedMonitors()[0].getLockedStackFrame().getMethodName());
    }

    public static synchronized void main(String[] args) {
        descend(DEPTH);
    }
}
