#!/usr/bin/env bash
# A fault in the VM prints the signal, the C frames and the Java frames.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Fault.java <<'JAVA'
public class Fault {
    public static void main(String[] arguments) {
        jdk.internal.misc.Unsafe.getUnsafe().putInt(16, 0);
    }
}
JAVA
exports=--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
"$javac" "$exports" Fault.java
ulimit -c 0
for text in "SIGSEGV at address 0x10" "native_call" "Fault.main([Ljava/lang/String;)V bci 7 line 3"; do
    expect 134 "$text" "$java" "$exports" Fault
done
