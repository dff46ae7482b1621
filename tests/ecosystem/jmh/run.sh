#!/usr/bin/env bash
# JMH runs benchmarks in VMs that it forks.
# needs: org.openjdk.jmh:jmh-core:1.37
# needs: org.openjdk.jmh:jmh-generator-annprocess:1.37
set -euo pipefail

java org.openjdk.jmh.Main -foe true -f 2 -wi 2 -w 300ms -i 2 -r 300ms -prof gc -rf csv -rff results.csv >&2
awk -F, 'NR > 1 && $1 !~ /:gc/ { print $1, $2, $4 " samples", ($5 > 0 ? "scored" : "no score"); print "measured", $1, $5, $7 }' results.csv
