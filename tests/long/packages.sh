#!/usr/bin/env bash
# A fresh clone runs the README's first command, and makes packages that work once the clone is gone.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"
export LC_ALL=C.UTF-8 JAVA_HOME=$STOCK_JDK

git clone --quiet "file://$project" 'clone à moi'
commit=$(git -C 'clone à moi' rev-parse --short=10 HEAD)
(cd 'clone à moi' && expect 0 92 ./dev java examples/Queens.java && ./dev package)
cp 'clone à moi'/build/packages/reprise*.{deb,tar.gz} 'clone à moi/examples/Queens.java' .
rm -rf 'clone à moi'

mkdir from-tarball
tar -xf reprise*.tar.gz -C from-tarball --strip-components=1
dpkg-deb --extract reprise*.deb from-deb
expect 0 'Inst reprise' apt-get --simulate install ./reprise*.deb

for prefix in from-tarball from-deb/usr; do
    [[ -f $prefix/share/man/man1/reprise.1 ]]
    "$prefix/bin/reprise" image "$prefix.image"
    rm -rf "$prefix" Queens*.class
    "$prefix.image/bin/javac" Queens.java
    expect 0 92 "$prefix.image/bin/java" -Xshare:on Queens
    expect 0 "-$commit, mixed mode, sharing" "$prefix.image/bin/java" -version
done
