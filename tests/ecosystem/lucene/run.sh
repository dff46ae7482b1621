#!/usr/bin/env bash
# Lucene indexes and searches, through mapped memory segments, without and with the Vector API.
# needs: org.apache.lucene:lucene-core:10.3.1
# needs: org.apache.lucene:lucene-queryparser:10.3.1
# quick: yes
set -euo pipefail

java --enable-native-access=ALL-UNNAMED Search plain 60000
java --enable-native-access=ALL-UNNAMED --add-modules=jdk.incubator.vector Search vectorized 3000
