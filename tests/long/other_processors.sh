#!/usr/bin/env bash
# The portable VM runs the Java tests and javac on aarch64, under qemu, and compiles for riscv64.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

work=$(dirname "$image")/cross
root=$work/aarch64-root
stock=$root/usr/lib/jvm/java-25-openjdk-arm64

# Unpacks Debian 13's arm64 JDK, with the libraries that it and Reprise need. Nothing is installed.
fetch_root() {
    local mirror apt=(apt-get -qq -o "Dir::State=$work/apt" -o "Dir::Cache=$work/apt" -o APT::Architectures=arm64
        -o APT::Architecture=arm64 -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o APT::Sandbox::User=root)
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | head -n 1)
    mkdir -p "$work/apt/lists/partial" "$root"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$work/sources.list"
    "${apt[@]}" update
    "${apt[@]}" download openjdk-25-j{re,dk}-headless libc6 libstdc++6 libgcc-s1 zlib1g libffi8 libffi-dev libdeflate-dev
    for package in *.deb; do dpkg-deb -x "$package" "$root"; done
    ln -s usr/lib "$root/lib"
    find "$root" -lname '/*' | while read -r link; do ln -sfn "$root$(readlink "$link")" "$link"; done
}

configure() {
    cmake -G Ninja -S "$project" -B "$work/$1" --toolchain "$project/cmake/Cross.cmake" -DREPRISE_TARGET="$1" \
        -DREPRISE_TARGET_PREFIX="$root/usr" -DREPRISE_JDK="$stock" "${@:2}" >/dev/null
}

[[ -d $stock ]] || fetch_root
configure riscv64
cmake --build "$work/riscv64" --target vm_shared
configure aarch64
cmake --build "$work/aarch64"

emulate=(qemu-aarch64 -L "$root")
arm=$work/aarch64/jdk
expect 0 'os.arch = aarch64' "${emulate[@]}" "$arm/bin/java" -XshowSettings:properties -version

"${emulate[@]}" "$arm/bin/javac" -d emulated "$project/examples/Queens.java"
"$javac" -d native "$project/examples/Queens.java"
diff -r emulated native
llvm=(-XX:+UseLLVM -XX:LLVMHelper="$image/lib/reprise-llvm" -Xbatch)
diff <("$java" -zero -cp native Queens) <("${emulate[@]}" "$arm/bin/java" -cp native Queens)
diff <("$java" -zero -cp native Queens) <("${emulate[@]}" "$arm/bin/java" "${llvm[@]}" -cp native Queens)
expect 0 'Queens::' "${emulate[@]}" "$arm/bin/java" "${llvm[@]}" -XX:+PrintCompilation -cp native Queens

failed=0
for test in "$project"/tests/java/*/*.java; do
    name=$(basename "$test" .java)
    read -ra flags < <(sed -n 's,^// flags:,,p' "$test"; echo)
    "$javac" -nowarn -d "$name" "$test" 2>/dev/null || continue
    run=("${flags[@]}" -cp "$name" "$name")
    if ! cmp -s <("$java" -zero "${run[@]}" 2>/dev/null; echo $?) <(timeout 900 "${emulate[@]}" "$arm/bin/java" "${run[@]}" 2>/dev/null; echo $?); then
        echo "differs on aarch64: $test"
        failed=1
    fi
done
exit $failed
