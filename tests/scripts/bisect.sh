#!/usr/bin/env bash
# reprise bisect with two miscompiled methods behind a script, and with commands that it must turn down.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cat >Two.java <<'JAVA'
public class Two {
    static int first(int x, int y) { return x ^ y; }
    static int second(int x, int y) { return x ^ y; }
    static int harmless(int x, int y) { return x + y; }
    public static void main(String[] arguments) {
        for (int i = 1; i < 100_000; i++) {
            if (harmless(first(i, i), second(i, i)) != 0) System.exit(3);
        }
    }
}
JAVA
"$javac" Two.java
printf '#!/bin/sh\n"%s" -Xbatch "-XX:CompileCommand=Sabotage,Two::*" "-XX:CompileCommand=dontinline,Two::*" "$@" Two\n' \
    "$java" >run
chmod +x run
mkdir "found here"
"$reprise" bisect --output "found here" -- ./run >out
[[ $(grep -c "^Pass: *sabotage" out) == 2 ]]
[[ $(sed -n 's/^Method: *//p' out | sort | xargs) == "Two::first Two::second" ]]
sed -n 's/^Workaround: *//p' out | xargs ./run >/dev/null
expect 0 "2 identical" "$reprise" replay "found here"
[[ $(find "found here" -mindepth 1 | wc -l) == 2 ]]

expect 1 "does not fail" "$reprise" bisect -- "$java" Two
expect 1 "also fails with -Xint" "$reprise" bisect -- "$java" -Xcomp Absent
expect 1 "before Reprise compiles anything" "$reprise" bisect --timeout 1 -- sleep 100
expect 1 "cannot run ./absent" "$reprise" bisect -- ./absent
