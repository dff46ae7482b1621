#!/usr/bin/env bash
# The VM survives a compiler's faults unless it is told not to, and their replay files reproduce them.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project/tests/library/Hot.java"
answer=$("$java" -Xint Hot)
ulimit -c 0
run=("$java" -Xbatch -XX:+UnlockDiagnosticVMOptions -XX:CompileOnly=Hot::work -XX:ReplayDataFile=crash.log)
for level in 2 4; do
    id=$("${run[@]}" -XX:+PrintCompilation Hot | awk -v level=$level '$3 == "b" && $4 == level { print $2 }')
    for kind in access check recursion loop allocation; do
        "${run[@]}" -XX:CICrashAt="$id" -XX:CICrashKind=$kind -XX:CompileTimeLimit=50 -XX:+PrintCompilation Hot >out 2>errors
        grep -qx "$answer" out
        [[ $(grep -c "warning: compilation $id, of Hot::work at level $level, crashed" errors) == 1 ]]
        [[ $(wc -l <errors) == 1 && $(awk -v id="$id" -v level=$level '$3 == "b" && $2 > id && $4 >= level' out) == "" ]]
        expect 1 "at level $level: crashed, as recorded" "$reprise" replay --timeout 1 crash.log
        rm crash.log
    done

    expect 134 "Compiler replay data is saved as" "${run[@]}" -XX:CICrashAt="$id" -XX:+AbortOnCompilerCrash \
        -XX:ErrorFile=report Hot
    grep -q "Compile id $id, level $level" report
    expect 1 "crashed, as recorded: SIGSEGV" "$reprise" replay crash.log

    expect 134 "CrashAfterCompileId=$id" "${run[@]}" -XX:CrashAfterCompileId="$id" -XX:-DumpReplayDataOnError \
        -XX:ErrorFile=report Hot
    grep -A1 "^Current CompileTask:" report | grep -q Hot::work
    expect 0 "at level $level: identical" "$reprise" replay crash.log
    rm crash.log
done

expect 0 "ran out of its 1 KB" "${run[@]}" -XX:CompileCommand=MemLimit,Hot::work,1k -XX:-DumpReplayDataOnError Hot
[[ ! -e crash.log ]]
expect 134 "ran out of its 1 KB" "${run[@]}" -XX:CompileCommand=MemLimit,Hot::work,1k~crash Hot
