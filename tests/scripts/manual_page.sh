#!/usr/bin/env bash
# The man page has every command of `reprise`, each with every option that its help names.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

sed 's/\\-/-/g' "$project/docs/reprise.1" >page
commands=$("$reprise" --help | awk '/^  / { print $1 }')
[[ $commands == *replay* ]]
for command in $commands; do
    awk -v name="$command" '/^\.S[SH]/ { inside = $3 == name } inside' page >section
    expect 0 "reprise $command" cat section
    for option in $("$reprise" "$command" --help | grep -oE -- '--[a-z][a-z-]*' || true); do
        expect 0 "$option" cat section
    done
done
