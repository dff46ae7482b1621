#!/usr/bin/env bash
# A run-time that jlink has cut down serves as the JDK under an image.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project/examples/Queens.java"

# check NAME JLINK_OPTION...
check() {
    local name=$1
    shift
    "$STOCK_JDK/bin/jlink" --output "$name" "$@"
    "$reprise" image --jdk "$name" "$name.image"
    expect 0 Reprise "$name.image/bin/java" -version
    expect 0 92 "$name.image/bin/java" -Xshare:on Queens
}

check least --add-modules java.base
check small --add-modules java.sql,jdk.jfr,jdk.management --compress zip-6 --strip-java-debug-attributes
