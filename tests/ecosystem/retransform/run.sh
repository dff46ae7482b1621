#!/usr/bin/env bash
# While javac compiles a module, an agent retransforms every loaded class, again and again.
# soak: no, the soak's own agent does the same
set -euo pipefail

printf 'Premain-Class: Restless\nCan-Retransform-Classes: true\n' >manifest
jar --create --file agent.jar --manifest manifest -C "${CLASSPATH%%:*}" .
unzip -q "$JAVA_HOME/lib/src.zip" 'java.net.http/*'
mapfile -t files < <(find java.net.http -name '*.java' | sort)
javac -J-javaagent:agent.jar -nowarn --patch-module java.net.http=java.net.http -d classes "${files[@]}"
find classes -name '*.class' | sort | xargs cat | sha256sum
