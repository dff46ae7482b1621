#!/usr/bin/env bash
# HotSpot's ways to make and use an archive.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"
# shellcheck source=tests/archive/subject.sh
source "$project/tests/archive/subject.sh"

build_subject ''
run=(-cp subject.jar Subject)
from_archive='Words source: shared objects file'

expect 0 'mixed mode, sharing' "$java" -Xshare:on -version
expect 0 'mixed mode)' "$java" -Xshare:off -version
expect 0 'mixed mode)' "$java" -XX:AOTMode=off -version

expect 0 "$answer" "$java" -Xbatch -XX:AOTCacheOutput='café one.aot' "${run[@]}"
use=("$java" -XX:AOTCache='café one.aot' -XX:AOTMode=on)
expect 0 "$from_archive" "${use[@]}" -Xlog:class+load "${run[@]}"
expect 0 'from the archive' grep 'Subject::work' <("${use[@]}" -XX:+PrintCompilation "${run[@]}")
[[ $("${use[@]}" -Xlog:verification "${run[@]}") == "$answer" ]]
for option in -Xmx40m -Xmx8g --add-opens=java.base/java.lang=ALL-UNNAMED --add-modules=jdk.incubator.vector -esa; do
    expect 0 'from the archive' grep 'Subject::work' <("${use[@]}" "$option" -XX:+PrintCompilation "${run[@]}" 2>&1)
done
expect 0 "$from_archive" "${use[@]}" -Xlog:class+load -cp classes Subject

expect 0 "$answer" "$java" -XX:DumpLoadedClassList=loaded.txt "${run[@]}"
expect 0 'java/lang/Object id: 0' cat loaded.txt
{ printf '\xef\xbb\xbfWords\r\n\r\n# a remark\r\n@lambda-proxy x\r\nno/such/Class id: 7\r\n'; sed 's/$/\r/' loaded.txt; } >list.txt
"$java" -Xshare:dump -XX:SharedClassListFile=list.txt -XX:SharedArchiveFile=listed.jsa -cp subject.jar
expect 0 "$from_archive" "$java" -Xshare:on -XX:SharedArchiveFile=listed.jsa -Xlog:class+load "${run[@]}"
sed 's/ .*/.class/; s,/,.,g' list.txt >dotted.txt
"$java" -Xshare:dump -XX:SharedClassListFile=dotted.txt -XX:SharedArchiveFile=dotted.jsa -cp subject.jar
cmp listed.jsa dotted.jsa

expect 0 "$answer" "$java" -XX:ArchiveClassesAtExit=top.jsa "${run[@]}"
expect 0 "$from_archive" "$java" -XX:SharedArchiveFile=listed.jsa:top.jsa -Xlog:class+load "${run[@]}"

automatic=("$java" -XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=auto.jsa)
echo damaged >auto.jsa
[[ $("${automatic[@]}" "${run[@]}") == "$answer" ]]
expect 0 "$from_archive" "${automatic[@]}" -Xlog:class+load "${run[@]}"
build_subject s/HELLO/OTHER/
expect 0 'OTHER' "${automatic[@]}" "${run[@]}"
expect 0 "$from_archive" "${automatic[@]}" -Xlog:class+load "${run[@]}"

expect 0 'absent.aot is not used: it cannot be read' "$java" -XX:AOTCache=absent.aot "${run[@]}"
expect 1 'Unable to use the archive absent.aot' "$java" -XX:AOTCache=absent.aot -XX:AOTMode=on "${run[@]}"
expect 1 'not an archive of Reprise' "$java" -Xshare:on -XX:SharedArchiveFile=subject.jar "${run[@]}"
expect 1 'cannot be used with -Xshare' "$java" -XX:AOTCache=top.jsa -Xshare:auto "${run[@]}"
expect 1 'AOTMode must be' "$java" -XX:AOTMode=sometimes "${run[@]}"
expect 1 'needs AOTConfiguration' "$java" -XX:AOTMode=create -XX:AOTCache=x.aot
expect 1 'not a training profile' "$java" -XX:AOTMode=create -XX:AOTCache=x.aot -XX:AOTConfiguration=list.txt -cp .
expect 1 'absent/x.jsa: No such file' "$java" -Xshare:dump -XX:SharedArchiveFile=absent/x.jsa
