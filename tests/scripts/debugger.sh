#!/usr/bin/env bash
# A debugger stops in optimized code and in a virtual thread, changes locals, steps, watches and swaps code.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -g -d . "$project"/tests/agents/{Target,Debugger}.java
cat >expected <<'TEXT'
main {doubled=40, input=20, label="main", unused="main!"}
evaluated 42
light (virtual) {doubled=6, input=3, label="light", unused="light!"}
stepped to inner, in inner
popped to outer, first call
stepped to inner, in inner
stepped to outer, first call
stepped to outer, second call
watched 0 become 3 in outer, store
java.lang.NumberFormatException goes to main, handler
1 instance
stepped to inner, in inner
work 1002
virtual 75
second 3
new greeting
early 99
done
exit 0
TEXT
for mode in -Xbatch -Xint -XX:StressGC=499; do
    "$java" Debugger "$project/tests/agents/Target.java" "$java" $mode | diff expected -
done
expect 1 "Could not find agent library absent on the library path" "$java" -agentlib:absent Target
expect 1 "agent library failed Agent_OnLoad: instrument" "$java" -javaagent:absent.jar Target
