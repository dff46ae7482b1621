#!/usr/bin/env bash
# When the system refuses memory or mappings, Java gets an error, and goes on once it has let go.
# not sanitized: the sanitizer cannot start under a limit on addresses
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

compile_c -shared -o libhoarder.so "$project/tests/native/hoarder.c"
"$javac" -d . "$project/tests/native/Hoarder.java"

# hoard LIMIT WHAT_IS_TAKEN_FIRST KIND MESSAGE. The message is empty where any of several limits may come first.
hoard() {
    (ulimit "$1" 3800000 && exec "$java" -Xmx300m --enable-native-access=ALL-UNNAMED -Djava.library.path=. \
        -Djdk.virtualThreadScheduler.parallelism=1 Hoarder "$2" "$3") >output
    expect 0 "$4" cat output
    expect 0 recovered cat output
}

(ulimit -v 4000000 && expect 0 'Reprise' "$java" -version)
hoard -v nothing threads 'unable to create native thread'
hoard -d nothing threads 'unable to create native thread'
hoard -v nothing globals 'too many global references'
hoard -v nothing locals 'too many local references'
hoard -v nothing names 'Metaspace'
hoard -v malloc copies 'no memory for a copy of the array'
# The VM refuses this if it has had to draw on its reserve first, and otherwise malloc does.
hoard -v malloc memory ''
grep -qE 'Direct buffer memory: the system refuses|Unable to allocate 65536 bytes' output
hoard -d malloc strings 'the system refuses'
hoard -v malloc classes 'the system refuses'
hoard -v malloc monitors ''

# Some systems allow a million mappings or more.
if (($(</proc/sys/vm/max_map_count) < 100000)); then
    hoard -d mappings threads 'unable to create native thread'
    hoard -d mappings classes ''
fi
