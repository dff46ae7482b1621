#!/usr/bin/env bash
# usage: sanitize.sh BUILD STOCK_JDK [NAME...]. `./dev sanitize` calls this; docs/contributing.md describes it.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$1/sanitize
jdk=$2
reports=$work/reports
shift 2

# For the programs that are not launchers; see sanitizer_options.c.
export ASAN_OPTIONS="detect_leaks=0:handle_segv=0:log_path='$reports/report'"
export UBSAN_OPTIONS="print_stacktrace=1:log_path='$reports/report'"

rm -rf "$reports"
mkdir -p "$reports"
[[ -f $work/build.ninja ]] || cmake -G Ninja -S "$root" -B "$work" -DREPRISE_SANITIZE=ON -DREPRISE_JDK="$jdk" >/dev/null
status=0
if cmake --build "$work" >"$work/build.log"; then
    "$jdk/bin/java" "$root/tests/Runner.java" sanitize "$root" "$work" "$@" || status=1
else
    cat "$work/build.log"
    status=1
fi

# A report counts even if its process was expected to fail.
if grep -rh ^SUMMARY "$reports" | sort | uniq -c; then
    echo "The sanitizers' reports are in $reports"
    status=1
fi
exit $status
