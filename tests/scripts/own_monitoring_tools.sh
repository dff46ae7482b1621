#!/usr/bin/env bash
# The image's own jps, jstat and jcmd read the counters of a VM, ours or stock.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

name=Watched$$
cat >"$name.java" <<JAVA
public class $name {
    public static void main(String[] arguments) throws Exception {
        Thread.sleep(100_000);
    }
}
JAVA
"$javac" "$name.java"
target=
trap 'kill $target 2>/dev/null || true' EXIT
is_listed() {
    [[ $("$image/bin/jps" -m) == *"$target $name word"* ]]
}
for vm in "$java" "$STOCK_JDK/bin/java"; do
    "$vm" "$name" word &
    target=$!
    await is_listed
    expect 0 "Command executed successfully" "$image/bin/jcmd" "$name" GC.run
    expect 0 "No GC" "$image/bin/jstat" -gccause $target
    expect 0 "sun.gc.collector.1.invocations=1" "$image/bin/jcmd" $target PerfCounter.print
    kill $target
    wait $target || true
done
expect 1 "Could not attach to $target" "$image/bin/jstat" -gc $target
