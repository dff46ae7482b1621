#!/usr/bin/env bash
# LLVM compiles for both VMs, its work replays and is recorded, and the program outlives any fault of the helper.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

# Its last line names the VM.
solutions() { sed -n 1,92p; }

"$javac" -d . "$project/examples/Queens.java"
"$java" Queens | solutions >queens
llvm=("$java" -zero -XX:+UseLLVM -Xbatch -XX:CompileThresholdScaling=0.1)

mkdir replays
"${llvm[@]}" -XX:ReplayDataDirectory=replays -XX:CompileCommand=quiet -XX:CompileCommand=DumpReplay,Queens::* Queens | solutions | cmp queens
expect 0 identical "$reprise" replay replays
expect 0 'preserve_nonecc' "$reprise" replay --print-ir all replays

"${llvm[@]}" -XX:StartFlightRecording:filename=run.jfr,jdk.CompilerPhase#enabled=true,jdk.CompilerPhase#threshold=0ms Queens >/dev/null
expect 0 'phase = "llvm"' "$STOCK_JDK/bin/jfr" print --events jdk.CompilerPhase run.jfr

"${llvm[@]}" -XX:AOTCacheOutput=queens.aot Queens >/dev/null
"$java" -zero -XX:+UseLLVM -XX:AOTCache=queens.aot -Xlog:aot Queens >log
grep -q ' [1-9][0-9]* compilations came from the records' log

# survives TEXT FLAGS...: one warning, and the same output.
survives() {
    "${llvm[@]}" "${@:2}" Queens 2>warnings | solutions | cmp queens
    [[ $(grep -c "^Reprise warning: the LLVM helper .*$1" warnings) == 1 ]]
}
printf '#!/bin/sh\nhead -c 300 >/dev/null\nkill -9 $$\n' >killed
printf '#!/bin/sh\nexec /bin/sleep 100\n' >hanging
chmod +x killed hanging
survives 'cannot be started' -XX:LLVMHelper=absent
survives 'no answer' -XX:LLVMHelper=./hanging -XX:LLVMTimeLimit=1
survives 'ended in the middle' -XX:LLVMHelper=./killed
expect 1 preserve_nonecc "$reprise" replay --print-ir all "$(sed -n 's/.*The replay file is //p' warnings)"

cat >Sum.java <<'JAVA'
public class Sum {
    static long sum(int[] values) {
        long total = 0;
        for (int value : values) total += (long) value * value;
        return total;
    }
    public static void main(String[] arguments) {
        int[] values = java.util.stream.IntStream.range(0, 1000).toArray();
        for (int i = 0; i < 20_000; i++) {
            if (sum(values) != 332_833_500) System.exit(3);
        }
    }
}
JAVA
"$javac" Sum.java
mkdir loops
"$java" -XX:+UseLLVM -Xbatch -XX:ReplayDataDirectory=loops -XX:CompileCommand=DumpReplay,Sum::sum Sum >/dev/null
grep -q llvm_target=x86_64 loops/*
