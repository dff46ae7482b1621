#!/usr/bin/env bash
# SQLite through its JNI driver, with functions that call back into Java.
# needs: org.xerial:sqlite-jdbc:3.50.3.0
# quick: yes
set -euo pipefail

java --enable-native-access=ALL-UNNAMED Ledger
