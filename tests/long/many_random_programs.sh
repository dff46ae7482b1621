#!/usr/bin/env bash
# Twenty thousand generated programs give the interpreter's answers at every level.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

expect 0 "20000 programs, 0 batches" "$java" "$project/tests/random/Compare.java" "$project/tests/random/Support.java" . 1000 20000
