#!/usr/bin/env bash
# tests/scripts/mutants.sh, with more classes and in more modes.
# shellcheck source=tests/fuzz/mutants/compare.sh
source "$(dirname "$0")/../fuzz/mutants/compare.sh"

for seed in 2 3 4 5; do
    compare_mutants "$seed" 15000 "-Xmixed" "-XX:TieredStopAtLevel=3 -XX:CompileThresholdScaling=0" \
        "-Xbatch -XX:CompileThresholdScaling=0.01 -XX:+VerifyIR" "-XX:CompileThresholdScaling=0.05 -XX:StressGC=9973"
done
