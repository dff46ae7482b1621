#!/usr/bin/env bash
# Call sites that the VM links behave as those that the library links, and need none of its machinery.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

"$javac" -d . "$project/tests/java/linking/SpunCallSites.java"
"$java" -XX:-SpinCallSites SpunCallSites >library.txt
"$java" -Xverify:all SpunCallSites >verified.txt
"$java" -Xlog:class+load:file=loaded.txt SpunCallSites >spun.txt
diff library.txt spun.txt
diff library.txt verified.txt
expect 0 Every\$\$Record cat loaded.txt
expect 0 SpunCallSites\$\$TypeSwitch cat loaded.txt
