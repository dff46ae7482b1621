#!/usr/bin/env bash
# The samples in tests/formats, which earlier versions wrote, keep opening. Never write one again: add another.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

samples=$project/tests/formats

# A later compiler may make other code, but it must make some.
for sample in baseline:3 optimized:4 llvm:4; do
    verdict=$("$reprise" replay --verify "$samples/replay_1_${sample%:*}.log" 2>&1 || true)
    compiled="Sample::work.* at level ${sample#*:}: (identical, [0-9]+ bytes|diverged: the (machine code|frame's size))"
    [[ $verdict =~ $compiled ]] || { echo "$verdict"; exit 1; }
done

"$javac" -d . "$samples/Sample.java"
"$java" -XX:AOTMode=create -XX:AOTConfiguration="$samples/training_1.profile" -XX:AOTCache=trained.aot
"$java" -Xshare:dump -XX:SharedClassListFile="$samples/classes.classlist" -XX:SharedArchiveFile=listed.aot -cp .
for archive in trained.aot listed.aot; do
    "$java" -XX:AOTCache=$archive -XX:AOTMode=on -Xlog:class+load Sample 30000 >log
    grep -qx 710000 log
    [[ $(grep -c 'Sample.* source: shared objects file' log) == 4 ]]
done

recording=$samples/recording_2.1.jfr
[[ $("$image/bin/jfr" print --events jdk.GarbageCollection "$recording" | grep -c gcId) == 54 ]]
"$reprise" flame --output flame.html "$recording"
grep -q 'Sample.work' flame.html
mkdir repository
cp "$recording" repository
expect 0 '1 of 1 chunks saved' "$reprise" salvage repository salvaged.jfr
cmp "$recording" salvaged.jfr
