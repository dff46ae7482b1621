#!/usr/bin/env bash
# Native code may delete references in any order, name a class by its descriptor, and clean up at exit.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

compile_c -shared -o liblodger.so "$project/tests/native/lodger.c"
"$javac" -d . "$project/tests/native/Lodger.java"
run=(timeout -s KILL 60 "$java" --enable-native-access=ALL-UNNAMED -Djava.library.path=. Lodger)
expect 0 "true true true" "${run[@]}" references
expect 0 "joined, GetEnv -2, attach -1" "${run[@]}" return
expect 3 "joined, GetEnv -2, attach -1" "${run[@]}" exit
