#!/usr/bin/env bash
# Native code that calls every kind of JNI function; and what -Xcheck:jni says about its mistakes.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

compile_c -shared -o libexercise.so "$project/tests/native/exercise.c"
"$javac" -d . "$project/tests/native/Exercise.java"
run=("$java" --enable-native-access=ALL-UNNAMED -Djava.library.path=.)
for mode in -Xint -XX:StressGC=101 -Xcheck:jni; do
    [[ $("${run[@]}" $mode Exercise) == sound ]]
done

ulimit -c 0
run+=(-Xcheck:jni Exercise)
expect 0 "JNI call made with exception pending: FindClass" "${run[@]}" 0
expect 0 "without checking exceptions when required to from CallStaticIntMethod" "${run[@]}" 1
expect 0 "in the scope of Get/ReleasePrimitiveArrayCritical" "${run[@]}" 2
expect 134 "Bad global or local ref passed to JNI, in GetObjectClass" "${run[@]}" 3
expect 134 "Array element type mismatch" "${run[@]}" 4
expect 134 "Field type mismatch" "${run[@]}" 5
expect 134 "Wrong method ID" "${run[@]}" 6
expect 134 "Using JNIEnv in the wrong thread" "${run[@]}" 7
expect 134 "SIGSEGV (0xb)" "${run[@]}" 8
expect 0 "[Dynamic-linking native method Exercise.err" "${run[@]:0:3}" -verbose:jni Exercise 0
