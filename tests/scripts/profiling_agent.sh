#!/usr/bin/env bash
# A native agent outlives the classes, objects and threads that it asks about, and polls without end.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -g -d . "$project/tests/agents/Profiled.java"
compile_c -shared -o profiler.so "$project/tests/native/profiler.c"
profiled() {
    expect 0 "$2" "$java" -Xmx16m -agentpath:"$PWD/profiler.so" --enable-native-access=ALL-UNNAMED Profiled "$1"
}
profiled staleIds "errors [23], and 0"
profiled deadTags "small"
profiled polling "1500000 polls"
profiled states "states read"
profiled parked "1 reachable"
profiled archived "2 found"
profiled lastFrees "100000 freed before the end"
profiled dumpRequest "asked to dump"
