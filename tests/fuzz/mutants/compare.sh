# shellcheck shell=bash
# Sourced by the tests that compare Reprise with HotSpot on damaged classes; see Mutants.java.
# shellcheck source=tests/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../checks.sh"

"$javac" -g -parameters -d classes "$project"/tests/fuzz/mutants/*.java

# compare_mutants SEED COUNT MODE...: each mode is some flags.
compare_mutants() {
    local mode words
    "$STOCK_JDK/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m -cp classes Mutants make "seed$1" "$1" "$2"
    for mode in "${@:3}"; do
        read -ra words <<<"$mode"
        expect 0 ", 0 differences" "$java" "${words[@]}" -XX:+AbortOnCompilerCrash -Xmx512m -cp classes Mutants check "seed$1"
    done
}
