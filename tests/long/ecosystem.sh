#!/usr/bin/env bash
# An hour of other people's programs under stress, with no wrong answer, crash, hang or growth. build/soak.log says how
# it goes. SOAK_MINUTES sets another length.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

build=$(dirname "$image")
"$STOCK_JDK/bin/java" "$project/tests/ecosystem/Soak.java" "$project" "$build" "${SOAK_MINUTES:-60}" >"$build/soak.log" 2>&1 || {
    grep -v '^ok' "$build/soak.log"
    exit 1
}
