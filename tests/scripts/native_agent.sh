#!/usr/bin/env bash
# A native agent traces methods, samples allocations, tags objects and walks the heap.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Observed.java <<'JAVA'
public class Observed {
    static volatile Object sink;

    static native int countInstances();
    static native void tag(Object object, long tag);
    static native void trace(Thread thread, boolean isOn);
    static native int countThrows();
    static native boolean hasHeardAll();

    // As two agents would leave them.
    static int linked() { return one_linked() + 1; }
    static int one_linked() { return two_one_linked() + 1; }
    static native int two_one_linked();
    static int registered() { return two_registered() + 1; }
    static native int two_registered();

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static int divide(int divisor) {
        try {
            if (divisor < 0) throw new IllegalStateException();
            return 1 / divisor;
        } catch (RuntimeException e) {
            return 0;
        }
    }

    // Optimized code must report them too, whether it was compiled before they were wanted or after.
    static int throwsHeard() {
        for (int i = 0; i < 60_000; i++) divide(i % 3 - 1);
        countThrows();
        for (int i = 0; i < 60_000; i++) divide(i % 3 - 1);
        return countThrows();
    }

    static void allocate() {
        for (int i = 0; i < 100_000; i++) sink = new byte[1024];
    }

    public static void main(String[] arguments) throws Exception {
        fibonacci(25);
        trace(Thread.currentThread(), true);
        fibonacci(5);
        trace(Thread.currentThread(), false);
        allocate();
        System.out.println(throwsHeard() + " throws");
        Object[] kept = {new Observed(), new Observed()};
        tag(kept, 1);
        tag(new Observed(), 40);
        synchronized (kept) {
            kept.wait(1);
        }
        Thread.startVirtualThread(Thread::yield).join();
        System.gc();
        System.out.println(countInstances() + " instances, wrapped " + linked() + " " + registered());
        while (!hasHeardAll()) Thread.sleep(10);
        sink = kept;
    }
}
JAVA
"$javac" Observed.java
compile_c -shared -o observer.so "$project/tests/native/observer.c"
expect 0 "40000 throws
2 instances, wrapped 12 21
15 entries, 8 returned one, samples fair, collections seen, freed 40, 1 wait, 1 virtual" \
    "$java" -Xbatch -agentpath:"$PWD/observer.so" --enable-native-access=ALL-UNNAMED Observed
