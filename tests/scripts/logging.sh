#!/usr/bin/env bash
# -Xlog: selections, decorators, outputs and rotation.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

echo 'public class Collect { public static void main(String[] a) { System.gc(); } }' >Collect.java
"$javac" Collect.java

expect 0 "s][info][class,load] java.lang.Object source: " "$java" -Xlog:class+load Collect
expect 0 "[class,load] Collect source: file:" "$java" -verbose:class Collect
expect 0 "[class,init] Initializing 'Collect'" "$java" '-Xlog:class*::tags' Collect
expect 0 "Pause Full (System.gc())" "$java" -Xlog:gc Collect
expect 0 "Pause Full" "$java" -verbose:gc Collect
for selection in class gc=warning all=off gc,gc=off jfr+system; do
    [[ -z $("$java" "-Xlog:$selection" Collect) ]]
done
[[ -z $("$java" -Xlog:gc -Xlog:disable Collect) ]]

"$java" '-Xlog:gc*:file="a: %p.log":time,pid:filecount=3,filesize=1m' Collect
grep -Eq '^\[[0-9-]{10}T[0-9:.]{12}[+-][0-9]{4}\]\[[0-9]+\] GC\(' "a: "[0-9]*.log

"$java" -Xlog:class+load:classes.log:none:filecount=2,filesize=4k Collect
[[ $(echo classes.log*) == "classes.log classes.log.0 classes.log.1" ]]
(($(stat -c %s classes.log.0) < 5000))

expect 1 "Invalid tag 'nothing' in log selection" "$java" -Xlog:nothing Collect
expect 1 "Invalid level 'loud'" "$java" -Xlog:gc=loud Collect
expect 1 "Invalid decorator 'colour'" "$java" -Xlog:gc::colour Collect
expect 1 "Error opening log file 'no/such/folder'" "$java" -Xlog:gc:no/such/folder Collect
