#!/usr/bin/env bash
# This build passes the Java tests under conda-forge's JDK 25, which is another vendor's and often another update.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

prefix=$(dirname "$image")/conda-jdk
other=$prefix/lib/jvm
[[ -d $other ]] || micromamba create -q -y -p "$prefix" -c conda-forge 'openjdk=25'
"$reprise" image --jdk "$other" jdk
expect 0 "(build $(sed -n 's/^JAVA_VERSION="\(.*\)"/\1/p' "$other/release")-reprise-" jdk/bin/java -Xshare:on -version

# Libraries are bound lazily, so a function that we lack would otherwise show only when it is called.
vm_functions() {
    nm --dynamic "$@" | grep -oE '\b(JVM|JNI|jio)_\w+' | sort -u
}
for library in jdk/lib/*/libjvm.so; do
    diff /dev/null <(comm -23 <(vm_functions --undefined-only "$other"/lib/*.so) <(vm_functions --defined-only "$library"))
done

# An archive that was made under the first JDK is refused.
"$javac" -d . "$project/examples/Queens.java"
expect 0 92 "$java" -XX:AOTCacheOutput=queens.aot Queens
expect 1 'made for another JDK' jdk/bin/java -XX:AOTCache=queens.aot -XX:AOTMode=on Queens

# A real update: the path that an image was made with comes to lead to another JDK's files.
export LC_ALL=C.UTF-8
ln -s "$other" 'JDK à jour'
"$reprise" image --jdk 'JDK à jour' 'mise à jour'
ln -sfn "$STOCK_JDK" 'JDK à jour'
expect 0 'made for another JDK' 'mise à jour/bin/javac' -d . "$project/examples/Queens.java"
expect 0 92 'mise à jour/bin/java' Queens
sh -c "$('mise à jour/bin/java' Queens 2>&1 | sed -n 's/.*run: //p')"
expect 0 92 'mise à jour/bin/java' -Xshare:on Queens

"$other/bin/java" "$project/tests/Runner.java" test "$project" "$PWD" tests/java/
