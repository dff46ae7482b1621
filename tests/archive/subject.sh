# shellcheck shell=bash
# Sourced by the archive's tests, after checks.sh.
# shellcheck disable=SC2034,SC2154
reprise=$image/bin/reprise
answer='HELLO 5400000 [3, 6]'

# build_subject SED-SCRIPT: makes classes/ and subject.jar. The jar's size and time never change.
build_subject() {
    sed "$1" "$project/tests/archive/Subject.java" >Subject.java
    env -u JAVA_TOOL_OPTIONS "$javac" -d classes Subject.java
    env -u JAVA_TOOL_OPTIONS "$image/bin/jar" --create --file subject.jar --no-compress --date 2020-01-01T00:00:00Z -C classes .
    touch -d 2020-01-01 subject.jar
}

# flip_bit FILE OFFSET
flip_bit() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N1 "$1")
    printf '%b' "\\x$(printf %02x $((byte ^ 4)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}
