#!/usr/bin/env bash
# The JDK's tools, ours and stock, look into a running VM.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project"/tests/recorder/{Waiting,Malformed}.java
"$java" -Xmx100m -Dcolour=green Waiting ready >output &
target=$!
trap 'kill $target 2>/dev/null || true' EXIT
await test -e ready -a -s "/tmp/hsperfdata_$(id -un)/$target"

stock=$STOCK_JDK/bin
expect 0 "$target Waiting ready -Xmx100m" "$stock/jps" -mv
expect 0 "System.gc()" "$stock/jstat" -gccause $target
expect 0 "Found one Java-level deadlock" "$stock/jstack" -l $target
expect 0 "java.util.concurrent.CyclicBarrier" "$stock/jmap" -histo:live $target
expect 0 "Heap dump file created" "$stock/jmap" -dump:live,file="$PWD/a heap" $target
expect 0 "colour=green" "$stock/jinfo" $target
expect 0 "" "$stock/jinfo" -flag +HeapDumpOnOutOfMemoryError $target
expect 0 "-XX:+HeapDumpOnOutOfMemoryError" "$stock/jinfo" -flag HeapDumpOnOutOfMemoryError $target
expect 0 "Reprise" "$stock/jcmd" $target VM.version

ask() {
    expect "$1" "$2" "$image/bin/jcmd" $target "${@:3}"
}
ask 0 "JFR.start" help
ask 0 "maxsize" help JFR.start
ask 0 "java_command: Waiting" VM.info
ask 0 "MaxHeapSize=104857600" VM.flags
ask 0 "Created" Thread.dump_to_file -format=json threads.json
grep -q "virtual sleeper" threads.json
ask 1 "exists" Thread.dump_to_file threads.json
ask 0 "" VM.log what=gc output=gc.log
ask 0 "Started recording 1" JFR.start name=live
ask 0 "" GC.run
grep -q "Pause Full" gc.log
ask 0 "(running)" JFR.check
ask 0 "Stack depth: 64" JFR.configure
ask 0 "Dumped recording" JFR.dump name=live filename=live.jfr
expect 0 'name = "Full"' "$stock/jfr" print --events GarbageCollection live.jfr
# A view ends a second before the present.
views_collection() {
    [[ $("$image/bin/jcmd" $target JFR.view width=120 gc) == *"Old Garbage Collection"* ]]
}
await views_collection
ask 0 "Stopped recording" JFR.stop name=live
ask 0 "" ManagementAgent.start_local
ask 0 "Connection Type: local" ManagementAgent.status

ask 1 "Unknown diagnostic command" VM.bogus
ask 1 "Could not stop" JFR.stop name=bogus
ask 1 "Unable to create" GC.heap_dump /proc/none/heap
ask 1 "cannot be changed" VM.set_flag MaxHeapSize 1
ask 1 "Cannot log" VM.log what=bogus

socket=/tmp/.java_pid$target
[[ $(stat -c %a $socket) == 600 ]]
expect 0 "101" "$java" Malformed $socket "9|jcmd|help|||"
expect 0 "five terminated strings" "$java" Malformed $socket "1|jcmd|cut short"
expect 0 "not recognized" "$java" Malformed $socket "1|bogus||||"
ask 0 " s" VM.uptime

kill -QUIT $target
await grep -q Waiting.lockBoth output
kill $target
wait $target || true
[[ ! -e $socket && ! -e /tmp/hsperfdata_$(id -un)/$target ]]
