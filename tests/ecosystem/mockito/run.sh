#!/usr/bin/env bash
# A Maven project with Lombok, whose tests use Mockito's inline mocks, under JaCoCo.
set -euo pipefail

cp -r "$SOURCES"/project/. .
mvn --batch-mode verify >&2
grep -ho 'Tests run.*Skipped: [0-9]*' target/surefire-reports/*.txt
cat target/site/jacoco/jacoco.csv

# With no -javaagent, Mockito loads itself through the attach socket.
rm -r target/surefire-reports
mvn --batch-mode test -Dmockito.option= >&2
grep -ho 'Tests run.*Skipped: [0-9]*' target/surefire-reports/*.txt
