#!/usr/bin/env bash
# Every compilation replays to the same code with no VM; a file that cannot be trusted is refused.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

# A javac run, replayed by a copy of the tool that has no JDK around it.
mkdir javac-run
cp "$reprise" ./alone
"$javac" -J-XX:ReplayDataDirectory=javac-run '-J-XX:CompileCommand=DumpReplay,*::*' -J-Xbatch \
    -J-XX:CompileThresholdScaling=0.1 -d . "$project/tests/library/Hot.java" >/dev/null
(($(find javac-run -type f | wc -l) > 2000))
expect 0 "identical, 0 diverged, 0 crashed, 0 refused" env -i ./alone replay --quiet javac-run

# record NAME LEVEL BCI METHOD FLAGS...: keeps that compilation's file as NAME.
record() {
    mkdir dumps
    "$java" -Xbatch -XX:CompileCommand=dontinline,Hot::work -XX:ReplayDataDirectory=dumps \
        "-XX:CompileCommand=DumpReplay,Hot::$4" "${@:5}" Hot >/dev/null
    mv "$(grep -lE "^compile Hot $4 [^ ]+ $3 $2$" dumps/* | head -1)" "$1"
    rm -r dumps
}
record 1.log 1 -1 work -XX:TieredStopAtLevel=1 -XX:UseAVX=0
record 2.log 2 -1 work
record 3.log 3 -1 work
record 4.log 4 -1 work
record loop.log 4 '[0-9]+' main
rm Hot.class
expect 0 "5 identical" "$reprise" replay [1-4].log loop.log
(($(wc -c <4.log) < 10000))

expect 0 "; after translate" "$reprise" replay --print-ir translate 4.log
expect 0 "shr " "$reprise" replay --print-assembly 4.log
expect 0 "Hot::mix (6 bytes)   inline" "$reprise" replay --print-inlining 4.log
expect 0 "ms  generate" "$reprise" replay --time 4.log
expect 1 "diverged: the machine code differs from offset" "$reprise" replay --skip inlining 4.log
expect 2 "the pass 'translate' cannot be skipped" "$reprise" replay --skip translate 4.log
for command in replay bisect core passes; do
    expect 0 "usage: reprise $command" "$reprise" $command --help
done

{ printf '\xef\xbb\xbf' && sed 's/$/ \r\n\r/' 4.log; } >"réglé à la main.log"
expect 0 identical "$reprise" replay "réglé à la main.log"

# refused TEXT SED-SCRIPT
refused() {
    sed "$2" 4.log >bad.log
    expect 1 "$1" "$reprise" replay bad.log
}
refused "line 5: the file is truncated" 5q
refused "ends before its compilation level" '/^compile/s/ 4$//'
refused "7 isn't compilation level" '/^compile/s/4$/7/'
refused "was recorded at level 4" '/^compile/s/4$/3/'
refused "line 4: the file is damaged" 4d
refused "line 1: format version 2 is newer" 1s/1/2/
refused "HotSpot's" '1s/.*/version 2/'
refused "the file is empty" d
refused "this line has been changed" 's/1a1a067c82ac/1a1a057c82ac/'
expect 1 "diverged: the machine code differs" "$reprise" replay --edited bad.log
sed -e '/^bytecode 2/,/^code /d' -e '/^checksum/i result' 4.log >unfinished.log
expect 0 "replayed as far as it had come" "$reprise" replay --edited unfinished.log
expect 1 "No such file" "$reprise" replay absent.log

# in_vm STATUS TEXT FILE FLAGS...
in_vm() {
    expect "$1" "$2" "$java" -XX:+UnlockDiagnosticVMOptions -XX:+ReplayCompiles -XX:ReplayDataFile="$3" "${@:4}"
}
in_vm 0 "at level 3: identical" 3.log
in_vm 0 "at level 4: identical" 4.log -XX:-TieredCompilation
in_vm 1 "compilation level 3 requires TieredCompilation" 3.log -XX:-TieredCompilation
in_vm 1 "compilation level 3 requires C1" 3.log -XX:CompilationMode=high-only
in_vm 1 "compilation level 4 requires C2" 4.log -XX:TieredStopAtLevel=1
in_vm 1 "compilation level 4 requires C2" 4.log -XX:+NeverActAsServerClassMachine
in_vm 1 "has been changed" bad.log
