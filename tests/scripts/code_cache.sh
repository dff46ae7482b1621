#!/usr/bin/env bash
# A code cache that is too small changes no result; and perf can be told what is in it.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

sources=("$project"/tests/random/*.java)
small=(-J-XX:ReservedCodeCacheSize=2m -J-XX:CompileThresholdScaling=0.02 -J-XX:+AbortOnCompilerCrash)
"$javac" -d roomy "${sources[@]}"
expect 0 "Code evicted" "$javac" "${small[@]}" -J-Xlog:jit+compilation -d evicting "${sources[@]}"
expect 0 "CodeCache is full" "$javac" "${small[@]}" -J-XX:-UseCodeCacheFlushing -d full "${sources[@]}"
diff -r roomy evicting
diff -r roomy full

"$javac" -d . "$project/tests/library/Hot.java"
for flag in WritePerfMap DumpPerfMapAtExit; do
    "$java" -XX:+$flag Hot >/dev/null &
    wait $!
    mv "/tmp/perf-$!.map" map
    grep -qE '^[0-9a-f]+ [0-9a-f]+ Hot::main \[level [234]\]$' map
done
