#!/usr/bin/env bash
# Scala 3's compiler compiles a program, which then runs.
# needs: org.scala-lang:scala3-compiler_3:3.7.3
set -euo pipefail

mkdir classes
java dotty.tools.dotc.Main -usejavacp -d classes "$SOURCES/Algebra.scala"
sha256sum classes/*.class
java -cp "classes:$LIBRARIES" algebra
