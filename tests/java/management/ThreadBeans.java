import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** A deadlock between a monitor and a lock is found, with who holds what and where. */
public class ThreadBeans {
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final CountDownLatch HOLDING = new CountDownLatch(2);

    static void meet() {
        HOLDING.countDown();
        while (HOLDING.getCount() > 0) Thread.yield();
    }

    static synchronized void monitorFirst() {
        inner();
    }

    static void inner() {
        synchronized (MONITOR) {
            meet();
            LOCK.lock();
        }
    }

    static void lockFirst() {
        LOCK.lock();
        meet();
        synchronized (MONITOR) {
            LOCK.unlock();
        }
    }

    public static void main(String[] args) {
        var bean = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        System.out.println(bean.findDeadlockedThreads()); // expect: null
        Thread one = Thread.ofPlatform().daemon().name("one").start(ThreadBeans::monitorFirst);
        Thread two = Thread.ofPlatform().daemon().name("two").start(ThreadBeans::lockFirst);
        while (one.getState() != Thread.State.WAITING || two.getState() != Thread.State.BLOCKED) Thread.yield();
        System.out.println(bean.findDeadlockedThreads().length + " " + bean.findMonitorDeadlockedThreads()); // expect: 2 null

        for (ThreadInfo info : bean.getThreadInfo(new long[] {one.threadId(), two.threadId()}, true, true)) {
            StringBuilder line = new StringBuilder(info.getThreadName()).append(" waits for ").append(info.getLockOwnerName());
            for (MonitorInfo held : info.getLockedMonitors())
                line.append(' ').append(held.getClassName()).append('@').append(held.getLockedStackFrame().getMethodName());
            System.out.println(line.append(' ').append(info.getLockedSynchronizers().length));
        }
        // expect: one waits for two java.lang.Object@inner java.lang.Class@monitorFirst 0
        // expect: two waits for one 1

        System.out.println(bean.getThreadInfo(two.threadId()).getBlockedCount() > 0); // expect: true
        System.out.println(bean.getThreadInfo(one.threadId(), 2).getStackTrace().length); // expect: 2
        System.out.println(bean.getThreadInfo(1 << 30) + " " + bean.getThreadCpuTime(1 << 30)); // expect: null -1
        System.out.println(bean.getThreadCpuTime(one.threadId()) > 0); // expect: true
        long before = bean.getCurrentThreadAllocatedBytes();
        args = new String[1 << 18];
        System.out.println((bean.getCurrentThreadAllocatedBytes() - before) >> 20); // expect: 1
        System.out.println(bean.getThreadCount() == bean.getAllThreadIds().length); // expect: true
    }
}
