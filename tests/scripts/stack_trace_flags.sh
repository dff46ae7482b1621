#!/usr/bin/env bash
# Two flags choose what a Throwable's stack trace has.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Traced.java <<'JAVA'
import java.util.function.Supplier;

public class Traced {
    public static void main(String[] arguments) {
        Supplier<Throwable> maker = () -> new Throwable();
        StackTraceElement[] trace = maker.get().getStackTrace();
        System.out.println(trace.length + " frames");
        for (StackTraceElement element : trace) System.out.println(element);
    }
}
JAVA
"$javac" Traced.java
expect 0 "2 frames" "$java" Traced
expect 0 "0 frames" "$java" -XX:-StackTraceInThrowable Traced
expect 0 "3 frames" "$java" -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames Traced
expect 0 "Traced\$\$Lambda/0x" "$java" -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames Traced
