#!/usr/bin/env bash
# The stock jdb stops in a hot method, shows and sets its locals, steps, and evaluates a call.
# quick: yes
set -euo pipefail

javac -g -d . "$SOURCES/../../agents/Target.java"
coproc jdb -classpath . -launch Target 2>&1

# ask COMMAND PATTERN: prints the match, once jdb has.
ask() {
    local line
    echo "$1" >&"${COPROC[1]}"
    while read -r -t 60 line <&"${COPROC[0]}"; do
        [[ $line =~ $2 ]] && echo "${BASH_REMATCH[0]}" && return
    done
    return 1
}

ask "" "No frames on the current call stack"
ask "stop in Target.warm" "Deferring breakpoint"
ask cont 'Breakpoint hit.*warm\(\)'
ask "stop at Target:9" "Set breakpoint.*"
ask cont 'Breakpoint hit.*line=9'
ask locals "doubled = .*"
ask "set doubled = 5" "doubled = 5 = .*"
ask "print Target.inner(doubled)" "inner\(doubled\) = .*"
ask step 'length\(\)|Target.main\(\), line=[0-9]+'
ask "clear Target:9" "Removed.*"
ask cont "done"
