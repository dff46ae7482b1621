#!/usr/bin/env bash
# A fatal fault leaves a whole report, however broken the process is.
# not sanitized: it replaces malloc, as the sanitizer does
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Fault.java <<'JAVA'
public class Fault {
    static final jdk.internal.misc.Unsafe UNSAFE = jdk.internal.misc.Unsafe.getUnsafe();
    static native void breakDown(char how);
    static void inner(long address) { UNSAFE.putInt(address, 0); }
    static void outer(long address) { inner(address); }
    public static void main(String[] arguments) {
        if (arguments.length > 0) {
            System.loadLibrary("broken");
            breakDown(arguments[0].charAt(0));
        }
        long[] addresses = {UNSAFE.allocateMemory(8), 1L << 62};
        for (int i = 0; ; i++) {
            outer(addresses[i / 100_000]);
        }
    }
}
JAVA
exports=--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
"$javac" "$exports" Fault.java
compile_c -shared -o libbroken.so "$project/tests/native/broken.c"
ulimit -c 0
run=("$java" "$exports" -Xbatch -Djava.library.path=. --enable-native-access=ALL-UNNAMED)

# reports TEXT...: the one report has each, and all its sections.
reports() {
    local text
    for text in "$@" "S U M M A R Y" "T H R E A D" "P R O C E S S" "S Y S T E M" "CPU features in use:" END.; do
        grep -qF -- "$text" hs_err_pid*.log || { echo "no '$text' in:" && cat hs_err_pid*.log && exit 1; }
    done
    rm hs_err_pid*.log
}

expect 134 "A fatal error has been detected by the Java Runtime Environment" "${run[@]}" -Xint Fault
reports "SIGSEGV (0xb)" "V  [libjvm.so+" "j  Fault.inner(J)V+5 (Fault.java:4)" "C  [libjli.so+" "reprise core"
for level in 1 4; do
    expect 134 "reprise replay" "${run[@]}" -XX:TieredStopAtLevel=$level -XX:+KeepReplayData \
        -XX:CompileCommand=dontinline,Fault::outer -XX:ReplayDataFile=kept.log Fault
    reports "Fault.inner(J)V+5 (Fault.java:4) inlined" "Fault.outer(J)V+1 (Fault.java:5) level $level" \
        "(Fault.java:13)" "Compiled method: Fault::outer" ":   mov "
    expect 0 "Fault::outer at level $level: identical" "$reprise" replay kept.log
done

# An overflowed stack, a jump to nowhere, a failing malloc, and one that faults again.
for how in stack jump malloc corruption; do
    expect 134 "j  Fault.main" env LD_PRELOAD="$PWD/libbroken.so" "${run[@]}" -XX:OnError='touch ran' Fault $how
    reports "j  Fault.breakDown(C)V+0 (Native Method)" "JavaMain"
    [[ $how == corruption ]] || rm ran
done

expect 1 "/own-" "${run[@]}" -XX:ErrorFile=own-%p.txt -XX:-CreateCoredumpOnCrash -XX:OnError='mv own-%p.txt moved' Fault
grep -q "reprise bisect -- " moved
expect 134 "hs_err_pid" "${run[@]}" -XX:ErrorFile=absent/report Fault
reports "Problematic frame"
expect 134 "S Y S T E M" "${run[@]}" -XX:+ErrorFileToStderr Fault
