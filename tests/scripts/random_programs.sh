#!/usr/bin/env bash
# Generated programs give the interpreter's answers at every level. tests/long runs many more.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

expect 0 "200 programs, 0 batches" "$java" "$project/tests/random/Compare.java" "$project/tests/random/Support.java" . 0 200
