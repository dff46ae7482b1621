#!/usr/bin/env bash
# Compiled code calls JNI functions directly, with every kind of argument and result.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

compile_c -shared -o libhot_calls.so "$project/tests/native/hot_calls.c"
"$javac" -d . "$project/tests/native/HotCalls.java"
for mode in -Xint -Xbatch -XX:TieredStopAtLevel=1 -XX:StressGC=997; do
    expect 0 sound "$java" -ea --enable-native-access=ALL-UNNAMED -Djava.library.path=. $mode HotCalls
done
