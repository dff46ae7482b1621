#!/usr/bin/env bash
# -javaagent: transforming, retransforming under running frames, and the errors for bad classes.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d classes "$project/tests/agents/Instrumented.java"
printf 'Premain-Class: Instrumented\nCan-Retransform-Classes: true\n' >manifest
"$image/bin/jar" --create --file agent.jar --manifest manifest -C classes .
cat >expected <<'TEXT'
word-2
word-2 frame-1 word-3 7
word-3 frame-3 word-3 7
ClassFormatError, still word-3
UnsupportedOperationException, still word-3
UnsupportedOperationException, still word-3
VerifyError, still word-3
word-1
still running: true
TEXT
for mode in -Xmixed -Xbatch -Xshare:off -XX:StressGC=4999; do
    "$java" $mode -javaagent:agent.jar Instrumented | diff expected -
done
