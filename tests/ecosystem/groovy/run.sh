#!/usr/bin/env bash
# Groovy's compiler compiles a program, which then runs on invokedynamic.
# needs: org.apache.groovy:groovy:5.0.2
# needs: org.apache.groovy:groovy-json:5.0.2
# quick: yes
set -euo pipefail

java org.codehaus.groovy.tools.FileSystemCompiler -d classes "$SOURCES/Library.groovy"
java -cp "classes:$LIBRARIES" Library
