#!/usr/bin/env bash
# conda-forge's Gradle runs on the image, and takes it as a toolchain, with the settings of docs/installing.md.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

prefix=$(dirname "$image")/conda-gradle
[[ -d $prefix ]] || micromamba create -q -y --no-deps -p "$prefix" -c conda-forge 'gradle=9.3.1'

mkdir -p src/main/java
echo 'void main() { IO.println("on " + System.getProperty("java.vm.vendor")); }' >src/main/java/Hello.java
touch settings.gradle.kts
sed -n "/^    org\.gradle\./ { s|/usr/lib/jvm/reprise-25|$image|; s/^ *//p }" "$project/docs/installing.md" >gradle.properties
{
    echo 'plugins { application }'
    grep '^    java { toolchain' "$project/docs/installing.md"
    echo 'application { mainClass = "Hello" }'
} >build.gradle.kts

export JAVA_HOME=$image GRADLE_USER_HOME=$PWD/home
expect 0 'on Reprise' "$prefix/bin/gradle" --offline --no-daemon run
expect 0 "$image" "$prefix/bin/gradle" --offline --no-daemon javaToolchains
