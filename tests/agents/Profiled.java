import java.lang.ref.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** What tests/native/profiler.c watches. The argument names a case. */
public class Profiled {
    public static class Passing {}

    static class Held {}

    static native long firstMethod(Class<?> owner);
    static native int askAbout(long method);
    static native void tag(Object object);
    static native int poll(int times);
    static native int stateOf(Thread thread);
    static native int countReachable(Class<?> type);
    static native int countTagged();
    static native void listen();

    static Class<?> loadAgain() throws Exception {
        URL folder = Profiled.class.getProtectionDomain().getCodeSource().getLocation();
        return Class.forName("Profiled$Passing", true, new URLClassLoader(new URL[] {folder}, null));
    }

    // Later classes take over the memory of the unloaded ones.
    static void staleIds() throws Exception {
        long[] ids = new long[200];
        for (int i = 0; i < ids.length; i++) ids[i] = firstMethod(loadAgain());
        System.gc();
        System.gc();
        Set<Integer> errors = new TreeSet<>();
        for (long id : ids) errors.add(askAbout(id));
        System.out.println("errors " + errors + ", and " + askAbout(firstMethod(Profiled.class)));
        for (int i = 0; i < 200; i++) {
            loadAgain();
            for (long id : ids) askAbout(id);
        }
    }

    static void deadTags() throws Exception {
        for (int i = 0; i < 2_000_000; i++) tag(new byte[200]);
        String status = Files.readString(Path.of("/proc/self/status"));
        int kilobytes = Integer.parseInt(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
        System.out.println(kilobytes < 90_000 ? "small" : kilobytes + " KB");
    }

    static void polling(Object first, Object second) {
        System.out.println(poll(1_500_000) + " polls");
    }

    static void states() throws Exception {
        for (int round = 0; round < 300; round++) {
            Thread light = Thread.startVirtualThread(() -> {
                for (int i = 0; i < 500; i++) Thread.yield();
            });
            while (light.isAlive()) {
                if (stateOf(light) <= 0) throw new AssertionError();
            }
        }
        System.out.println("states read");
    }

    static void parked() {
        Thread light = Thread.startVirtualThread(() -> {
            Held held = new Held();
            LockSupport.park();
            Reference.reachabilityFence(held);
        });
        while (light.getState() != Thread.State.WAITING) Thread.yield();
        System.out.println(countReachable(Held.class) + " reachable");
    }

    static void archived() {
        tag(Object.class.getModule());
        tag(Integer.valueOf(1));
        System.out.println(countTagged() + " found");
    }

    static void lastFrees() {
        listen();
        for (int i = 0; i < 100_000; i++) tag(new Object());
        System.gc();
        Runtime.getRuntime().halt(0);
    }

    static void dumpRequest() throws Exception {
        listen();
        new ProcessBuilder("bash", "-c", "kill -QUIT " + ProcessHandle.current().pid()).start();
        Thread.sleep(5000);
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "staleIds" -> staleIds();
            case "deadTags" -> deadTags();
            case "polling" -> polling("first", "second");
            case "states" -> states();
            case "parked" -> parked();
            case "archived" -> archived();
            case "lastFrees" -> lastFrees();
            default -> dumpRequest();
        }
    }
}
