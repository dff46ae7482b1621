#!/usr/bin/env bash
# One profile gives one archive, wherever and however it is made; and the map and the diff say where two differ.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"
# shellcheck source=tests/archive/subject.sh
source "$project/tests/archive/subject.sh"

build_subject ''
expect 0 "$answer" "$java" -Xbatch -XX:AOTMode=record -XX:AOTConfiguration=run.profile -cp subject.jar Subject
create=(-XX:AOTMode=create -XX:AOTConfiguration="$PWD/run.profile")
"$java" "${create[@]}" -XX:AOTCache=first.aot -Xlog:aot+map=trace:file=logged.map:none:filesize=0 -cp subject.jar

mkdir 'autre répertoire'
cp -r "$image" 'autre répertoire/jdk'
(
    cd 'autre répertoire'
    TZ=Asia/Tokyo LC_ALL=C.UTF-8 taskset -c 0 setarch -R jdk/bin/java "${create[@]}" -XX:AOTCache=../second.aot \
        -Duser.language=tr -Xmx64m -cp elsewhere
    LC_ALL=C.UTF-8 jdk/bin/java -Xshare:dump
)
cmp first.aot second.aot
cmp "$image/lib/server/classes.jsa" 'autre répertoire/jdk/lib/server/classes.jsa'
"$reprise" archive diff first.aot second.aot
expect 0 'processor  x86-64' "$reprise" archive info first.aot

"$reprise" archive map first.aot >first.map
cmp first.map logged.map
for item in 'Class [0-9]* java.lang.Object' 'Object [0-9]* java.lang.Module' 'ClassRecord [0-9]* Words' 'Code [0-9]* Subject::work'; do
    grep -q "@@ $item\$" first.map
done

# The rows hold every word of the file, in order.
cmp <(grep '^0x[0-9a-f]*:   ' first.map | cut -c14-81 | tr -s ' ' '\n' | grep .) <(od -An -v -tx8 -w8 first.aot | tr -d ' ')

# At both edges of each region, the diff names the line and the word of the map that hold the byte.
expect_difference_at() {
    local offset=$1 report line word fields
    cp first.aot changed.aot
    flip_bit changed.aot "$offset"
    report=$("$reprise" archive diff first.aot changed.aot) && exit 1
    [[ $report =~ Byte\ \#$offset\ at\ line\ \#([0-9]+)\ word\ \#([0-9]): ]]
    line=${BASH_REMATCH[1]} word=${BASH_REMATCH[2]}
    read -ra fields < <(sed -n "${line}{p;q}" first.map)
    ((${fields[0]%:} + (word - 1) * 8 == offset / 8 * 8))
    [[ $report == *"region $2,"* && $report == *">> "*"  ${fields[0]}"* && $report == *"  ${fields[word]}  first.aot"* ]]
}
while read -r region start _ end _; do
    # The header's and the index's own fields have to be whole for the file to be read at all.
    [[ $region == '[header' || $region == '[index' ]] || expect_difference_at $((start)) "${region#[}"
    [[ $region == '[index' ]] || expect_difference_at $((end - 1)) "${region#[}"
done < <(grep '^\[' first.map)
expect_difference_at $(($(stat -c %s first.aot) - 12)) index
expect 1 'DAMAGED' "$reprise" archive info changed.aot

cp first.aot changed.aot
flip_bit changed.aot $(($(grep -m1 '@@ ClassRecord' first.map | cut -d: -f1) + 4))
expect 1 'Field: ClassRecord.attributes of Subject' "$reprise" archive diff first.aot changed.aot

# A real difference changes checksums that come before it, and those are not what is shown.
echo Words >list.txt
for name in HELLO JELLO; do
    sed -i "s/HELLO/$name/" classes/Words.class
    "$java" -Xshare:dump -XX:SharedClassListFile=list.txt -XX:SharedArchiveFile=$name.jsa -cp classes
done
expect 1 'region records, item ClassFile Words' "$reprise" archive diff HELLO.jsa JELLO.jsa
expect 2 'not an archive' "$reprise" archive diff HELLO.jsa subject.jar
