#!/usr/bin/env bash
# 1,000 damaged archives give no crash and no wrong output; and all of java.base can be archived.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"
# shellcheck source=tests/archive/subject.sh
source "$project/tests/archive/subject.sh"

build_subject ''
expect 0 "$answer" "$java" -Xbatch -XX:AOTCacheOutput=app.aot -cp subject.jar Subject
size=$(stat -c %s app.aot)
RANDOM=1
for round in {1..1000}; do
    offset=$(((RANDOM << 15 | RANDOM) % size))
    cp app.aot damaged.aot
    if ((round % 5)); then flip_bit damaged.aot "$offset"; else truncate -s "$offset" damaged.aot; fi
    [[ $("$java" -Xlog:disable -XX:AOTCache=damaged.aot -cp subject.jar Subject) == "$answer" ]]
    "$reprise" archive info damaged.aot >/dev/null 2>&1 || (($? <= 2))
done

"$image/bin/jimage" list "$image/lib/modules" |
    awk '/^Module/ { module = $2 } module == "java.base" && sub(/\.class$/, "", $1) { print $1 }' >base.txt
"$java" -Xshare:dump -XX:SharedClassListFile=base.txt -XX:SharedArchiveFile=base.jsa
"$javac" -d classes "$project/training/Exercise.java"
expect 0 'Exercised java.base' "$java" -Xshare:on -XX:SharedArchiveFile=base.jsa -cp classes Exercise
