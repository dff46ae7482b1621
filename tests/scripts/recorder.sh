#!/usr/bin/env bash
# The stock jfr tool gives true answers from our recordings, and so does `reprise flame`.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project"/tests/recorder/*.java "$project/tests/library/Levels.java" "$project/tests/library/jdk/test/whitebox/WhiteBox.java"
expect 0 "Started recording 1" "$java" -Xbatch -XX:CompileCommand=dontinline,Known::length \
    "-XX:StartFlightRecording:filename=known.jfr,compiler=all,gc=all,settings=profile,jdk.Compilation#threshold=0ms,jdk.CompilerPhase#threshold=0ms" Known

# row VIEW PATTERN [N]: the view has such a row; with N, that is its Nth line.
row() {
    "$image/bin/jfr" view --width 160 "$1" known.jfr | tee view | sed -n "${3:-}p" | grep -E "$2" >/dev/null || { cat view; exit 1; }
}
row hot-methods '^Known.spin\(long\) ' 6
row allocation-by-site '^Known.churn\(\) +[89][0-9]' 6
row gc 'Old Garbage Collection'
row gc-pauses '^Number of Pauses: [1-9]'
row contention-by-site '^Known.enter\(Known.Gate\) +1 '
row exception-by-site '^Known.fail\(\) +7$'
row compiler-phases '^ +2 translate '
row longest-compilations ' 4 +true$'
row deoptimizations-by-reason '^null_check '
expect 0 "Known.length(String)" "$STOCK_JDK/bin/jfr" print --events Deoptimization known.jfr
expect 0 'previousOwner = "main"' "$STOCK_JDK/bin/jfr" print --events JavaMonitorEnter known.jfr
"$STOCK_JDK/bin/jfr" print --json known.jfr >/dev/null

box=(-Xbootclasspath/a:. -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI "-XX:CompileCommand=compileonly,Phases::subject")
expect 0 "subject at level 4: translate/2 " "$java" "${box[@]}" Phases 4
expect 0 "subject at level 1: blocks/2 emit/2 slow paths/2 baseline/1 install/1" "$java" "${box[@]}" -XX:+NeverActAsServerClassMachine Phases 1
expect 0 consistent "$java" -Xmx64m Collecting

cp known.jfr "<b>é.jfr"
expect 0 "<b>é.html" env LC_ALL=C.UTF-8 "$reprise" flame "<b>é.jfr"
grep -qF '"title":"\u003cb\u003e\u00e9.jfr"' "<b>é.html"
grep -qF '"Known.spin"' "<b>é.html"
grep -qF '"new long\u005b\u005d"' "<b>é.html"
head -c 5000 known.jfr >cut.jfr
expect 1 "cannot read cut.jfr" "$reprise" flame cut.jfr
expect 1 "cannot write" "$reprise" flame -o nowhere/page.html known.jfr
expect 2 "one recording" "$reprise" flame
