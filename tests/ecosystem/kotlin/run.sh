#!/usr/bin/env bash
# Kotlin's compiler compiles a program, which then runs.
# needs: org.jetbrains.kotlin:kotlin-compiler-embeddable:2.2.21
set -euo pipefail

java org.jetbrains.kotlin.cli.jvm.K2JVMCompiler -no-stdlib -no-reflect -cp "$LIBRARIES" -d classes "$SOURCES/Shapes.kt"
sha256sum classes/*.class
java -cp "classes:$LIBRARIES" ShapesKt
