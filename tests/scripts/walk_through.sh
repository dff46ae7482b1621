#!/usr/bin/env bash
# Runs the commands of docs/crashes.md. Each line shown after one must match a line of its output.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cp -r "$project/examples" .
PATH=$image/bin:$PATH
output=$PWD/output
ulimit -c 0
count=0
while IFS= read -r line; do
    if [[ $line == '$ '* ]]; then
        eval "${line#'$ '}" >"$output" 2>&1 </dev/null || true
        continue
    fi
    pattern=$(sed -e 's/[][\\*^$]/\\&/g' -e 's/\.\.\./.*/g' <<<"$line")
    grep -qx -- "$pattern" "$output" || { echo "no line like: $line" && cat "$output" && exit 1; }
    count=$((count + 1))
done < <(sed -n '/^\x60\{3\}console/,/^\x60\{3\}$/{/^\x60/!p}' "$project/docs/crashes.md")
((count > 20))
