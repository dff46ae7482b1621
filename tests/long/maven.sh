#!/usr/bin/env bash
# Maven builds a project, and runs its JUnit 5 tests in a VM that it forks.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cp -r "$project/tests/maven/." .
export JAVA_HOME=$image
expect 0 "Tests run: 4, Failures: 0, Errors: 0" mvn --batch-mode package
expect 0 "3 words" "$java" -cp target/words-1.jar demo.Words "a b c"
expect 1 "Tests run: 4, Failures: 3, Errors: 0" mvn --batch-mode test -Derror=1
