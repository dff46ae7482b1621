#!/usr/bin/env bash
# An installation makes images that need neither it nor the checkout, and that outlive updates of their JDK.
# not sanitized: the launchers of the images that it makes lack the sanitizer
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"
export LC_ALL=C.UTF-8

cmake --install "$(dirname "$image")" --prefix "$PWD/où il est" >/dev/null
installed="$PWD/où il est/bin/reprise"
[[ -z $(find 'où il est' -lname '/*' -o -name '*.jsa' -o -name java) ]]

# imitate_jdk FOLDER VERSION: the stock JDK, under a release file that says so.
imitate_jdk() {
    mkdir -p "$1"
    ln -sfn "$STOCK_JDK"/{bin,conf,lib} "$1"
    sed "s/^JAVA_VERSION=.*/JAVA_VERSION=\"$2\"/" "$STOCK_JDK/release" >"$1/release"
}
imitate_jdk "the [JDK]'s" 25.0.90
imitate_jdk old 21.0.4

expect 1 'is JDK 21.0.4, but Reprise runs only under JDK 25' "$installed" image --jdk old unmade
expect 1 'is not a JDK' "$installed" image --jdk absent unmade
expect 1 'neither empty nor an image' "$installed" image old
expect 1 'has a colon' "$installed" image un:made
expect 2 'one folder' "$installed" image
[[ -z $(find . -maxdepth 1 -name 'un*') ]]

JAVA_HOME="the [JDK]'s" expect 0 'from JDK 25.0.90' "$installed" image 'new/première image'
mv 'new/première image' 'déplacée là'
moved="$PWD/déplacée là"

"$moved/bin/javac" -d . "$project/examples/Queens.java"
expect 0 92 "$moved/bin/java" -Xshare:on -XX:StartFlightRecording=filename=queens.jfr Queens
expect 0 '' "$installed" flame queens.jfr
[[ -s queens.html ]]
rm -r 'où il est'
expect 0 92 "$moved/bin/java" -zero -Xshare:on Queens
expect 0 "java.home = $moved" "$moved/bin/java" -XshowSettings:properties -version
cmp "$moved/lib/classes.profile" "$image/lib/classes.profile"

[[ $("$moved/bin/reprise" --version) =~ ^Reprise\ ([0-9.]+)\ \(commit\ ([0-9a-f]{10,}|unknown)\)$ ]]
expect 0 "(build 25.0.90-reprise-${BASH_REMATCH[1]}-${BASH_REMATCH[2]}, mixed mode, sharing)" "$moved/bin/java" -version

# The advice goes to standard error, and works as it is printed.
imitate_jdk "the [JDK]'s" 25.0.91
expect 0 '(build 25.0.91-reprise-' "$moved/bin/java" -version
[[ $("$moved/bin/java" Queens 2>advice) == "$("$java" Queens)" ]]
grep -q 'made for another JDK' advice
rm "$moved/conf"
cp -rL "$STOCK_JDK/conf" "$moved/conf"
expect 0 'from JDK 25.0.91' sh -c "$(sed 's/.*run: //' advice)"
[[ ! -L $moved/conf && -z $("$moved/bin/java" -Xshare:on Queens 2>&1 >/dev/null) ]]

imitate_jdk "the [JDK]'s" 26
expect 1 'is that of JDK 26' "$moved/bin/java" -version
expect 0 "at $STOCK_JDK" "$moved/bin/reprise" image --jdk "$STOCK_JDK" "$moved"
expect 0 92 "$moved/bin/java" -Xshare:on Queens
