#!/usr/bin/env bash
# The tests of intrinsics and of the optimizer give the same output on emulated old processors.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

for test in "$project"/tests/java/{leaf,optimizer}/*.java; do
    name=$(basename "$test" .java)
    read -ra flags < <(sed -n 's,^// flags:,,p' "$test"; echo)
    read -ra exports < <({ grep -oE -e '--add-(exports|modules)=[^ ]*' "$test" || true; } | xargs)
    "$javac" -nowarn "${exports[@]}" -d "$name" "$test"
    run=("$java" -ea -Xbatch -XX:CompileThresholdScaling=0.01 -XX:+AbortOnCompilerCrash "${flags[@]}" -cp "$name" "$name")
    "${run[@]}" >expected
    for processor in Opteron_G1 Nehalem Haswell; do
        echo "$name as $processor"
        qemu-x86_64 -cpu $processor "${run[@]}" >found 2>errors
        # That one checks its own bounds: the C library's last bit depends on whether there is FMA.
        [[ $name == MathFunctions ]] || cmp expected found
    done
done
