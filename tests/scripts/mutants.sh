#!/usr/bin/env bash
# Damaged classes are refused where HotSpot refuses them, and otherwise run as they do there.
# shellcheck source=tests/fuzz/mutants/compare.sh
source "$(dirname "$0")/../fuzz/mutants/compare.sh"

compare_mutants 1 3000 "-Xmixed" "-Xbatch -XX:CompileThresholdScaling=0.01 -XX:+VerifyIR"
