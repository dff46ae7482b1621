#!/usr/bin/env bash
# reprise core finds the stacks and the compilations in what gcore writes.
# not sanitized: a core file would hold the sanitizer's terabytes of tables
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project/tests/library/Hot.java"
ulimit -c 0
run=("$java" -Xbatch -XX:+UnlockDiagnosticVMOptions "-XX:CompileOnly=Hot::*")

# dump_while TEXT FLAGS...: dumps an endless run, once it has printed the text.
dump_while() {
    "${run[@]}" -XX:+PrintCompilation "${@:2}" Hot forever >out &
    local process=$! status=0
    timeout 60 sh -c "until grep -qE '$1' out; do sleep 0.05; done; sleep 0.2" && gcore -o dump $process >/dev/null 2>&1 || status=$?
    kill -KILL $process
    wait $process 2>/dev/null || true
    ((status == 0)) && mv "dump.$process" core
}

dump_while ^sum -XX:+KeepReplayData
mkdir kept
"$reprise" core --output kept core >stacks
grep -A3 '^"main"' stacks | grep -q '^J .*Hot.main.*(Hot.java:1[0-9])'
grep -A3 '^"Reference Handler" daemon' stacks | grep -q '^j  java.lang.ref.Reference.processPendingReferences'
grep -q ' 4$' kept/*
expect 0 "identical, 0 diverged" "$reprise" replay kept

head -c 3000000 core >short
expect 1 truncated "$reprise" core short
expect 1 "not a core file" "$reprise" core Hot.class

dump_while ^sum -Xint
expect 0 "j  Hot.main" "$reprise" core core

id=$("${run[@]}" -XX:+PrintCompilation Hot | awk '$4 == "b" && $5 == 4 && !seen++ { print $2 }')
dump_while " $id % +b +4 " -XX:CICrashAt="$id" -XX:CICrashKind=loop -XX:CompileTimeLimit=0
expect 0 "Compilation $id was in flight" "$reprise" core core
expect 1 "ran out of time" "$reprise" replay --timeout 1 replay_pid*_compid"$id".log
