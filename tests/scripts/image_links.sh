#!/usr/bin/env bash
# Refreshing an image moves its own links to the new JDK, and leaves the user's alone.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

for jdk in old new; do
    mkdir -p $jdk/{bin,conf,lib/security,lib/server}
    touch $jdk/{release,bin/java,lib/modules,lib/server/libjsig.so}
done
touch old/lib/retired
mkdir company-conf
touch company-certificates

"$image/lib/reprise-image" link "$PWD/old" made
ln -sfT "$PWD/company-conf" made/conf
rm made/lib/security
mkdir made/lib/security
ln -s "$PWD/company-certificates" made/lib/security/cacerts

"$image/lib/reprise-image" link "$PWD/new" made
[[ made/conf -ef company-conf && made/lib/security/cacerts -ef company-certificates ]]
[[ made/lib/modules -ef new/lib/modules && made/lib/server/libjsig.so -ef new/lib/server/libjsig.so ]]
[[ made/release -ef new/release && ! -L made/lib/retired ]]
