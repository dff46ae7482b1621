#!/usr/bin/env bash
# A recording survives what it can, and its own troubles never stop the program.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project"/tests/recorder/{Known,Waiting}.java
expect 0 "the program goes on" "$java" -XX:StartFlightRecording:filename=/proc/none/out.jfr -version
expect 0 "the program goes on" "$java" -XX:StartFlightRecording -XX:FlightRecorderOptions:repository=/proc/none -version
expect 1 "bogus" "$java" -XX:StartFlightRecording:settings=bogus -version
expect 1 "no option 'bogus'" "$java" -XX:FlightRecorderOptions:bogus=1 -version

# A limit on the size of files stands for a full disk.
(
    ulimit -f 64
    "$java" -XX:StartFlightRecording -XX:FlightRecorderOptions:repository=full Known | cat >output
)
grep -q "File too large" output
grep -qx "done" output

"$java" -XX:StartFlightRecording -XX:FlightRecorderOptions:repository=killed Waiting first >/dev/null &
victim=$!
trap 'kill -9 $victim 2>/dev/null || true' EXIT
await grep -rqF "System.gc()" killed
sleep 0.2
kill -9 $victim
expect 0 "1 of 1 chunks" "$reprise" salvage killed/* killed.jfr
expect 0 "Waiting.main" "$STOCK_JDK/bin/jfr" print --events SystemGC killed.jfr

for disk in true false; do
    "$java" -XX:StartFlightRecording:disk=$disk -XX:FlightRecorderOptions:repository=crashed -XX:-CreateCoredumpOnCrash Waiting $disk >output 2>&1 &
    victim=$!
    await test -e $disk
    kill -SEGV $victim
    wait $victim || true
    grep -q "hs_err_pid$victim.jfr" output
    expect 0 "Waiting.main" "$STOCK_JDK/bin/jfr" print --events SystemGC hs_err_pid$victim.jfr
done
