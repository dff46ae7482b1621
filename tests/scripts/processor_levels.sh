#!/usr/bin/env bash
# Every compiler gives the same answers at each processor level, and on emulated old processors.
# not sanitized: qemu cannot map the sanitizer's tables
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

# Its last line names the VM.
solutions() { sed -n 1,92p; }

"$javac" -d . "$project/examples/Queens.java" "$project"/tests/java/optimizer/{MathEdges,NullOperands}.java
"$java" -Xint Queens | solutions >queens
"$java" -Xint MathEdges >edges

eager=(-Xbatch -XX:CompileThresholdScaling=0.01 -XX:+AbortOnCompilerCrash)
for level in x86-64 x86-64-v2 x86-64-v3 x86-64-v4; do
    if ! "$java" -XX:CPULevel=$level -version 2>/dev/null; then
        expect 1 "which this processor lacks" "$java" -XX:CPULevel=$level -version
        continue
    fi
    for compiler in -Xint -XX:TieredStopAtLevel=1 -XX:+VerifyIR; do
        "$java" -XX:CPULevel=$level "${eager[@]}" $compiler Queens | solutions | cmp queens
        "$java" -XX:CPULevel=$level "${eager[@]}" $compiler MathEdges | cmp edges
        expect 0 6 "$java" -XX:CPULevel=$level "${eager[@]}" $compiler NullOperands
    done
    "$java" -zero -XX:+UseLLVM -Xbatch -XX:CPULevel=$level Queens | solutions | cmp queens
done
expect 1 "CPULevel must be" "$java" -XX:CPULevel=pentium -version

# The default archive holds code for x86-64-v3.
for processor in Opteron_G1 Nehalem Haswell; do
    qemu-x86_64 -cpu $processor "$java" -Xbatch Queens 2>/dev/null | solutions | cmp queens
done
expect 1 "x86-64-v3 needs avx" qemu-x86_64 -cpu Nehalem "$java" -XX:CPULevel=x86-64-v3 -version
expect 1 "UseAVX needs" qemu-x86_64 -cpu Nehalem "$java" -XX:UseAVX=2 -version

# bisect names the feature that a miscompilation needs.
cat >Bits.java <<'JAVA'
public class Bits {
    static int count(int x) { return Integer.bitCount(x); }
    public static void main(String[] arguments) {
        int total = 0;
        for (int i = 0; i < 1 << 17; i++) total += count(i);
        System.exit(total == 17 << 16 ? 0 : 3);
    }
}
JAVA
"$javac" Bits.java
expect 0 "Needs:       popcnt" "$reprise" bisect -- "$java" -Xbatch -XX:CompileCommand=Sabotage,Bits::* Bits
