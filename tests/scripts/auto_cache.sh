#!/usr/bin/env bash
# -XX:+AutoCache: warm on the second run, private, bounded, and safe among many processes.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"
# shellcheck source=tests/archive/subject.sh
source "$project/tests/archive/subject.sh"

build_subject ''
export XDG_CACHE_HOME="$PWD/cache home" JAVA_TOOL_OPTIONS=-XX:+AutoCache
folder="$XDG_CACHE_HOME/reprise"
run=(-cp subject.jar Subject)

# The archive is written after the program has ended, under the application's lock.
await() {
    for _ in {1..600}; do
        if "$@" >/dev/null 2>&1; then
            find "$folder" -name '*.lock' -exec flock {} true \;
            return
        fi
        sleep 0.1
    done
    echo "never true: $*"
    exit 1
}
is_warm() {
    "$java" -Xlog:class+load "$@" | grep 'Words source: shared objects file'
}

for _ in {1..6}; do
    expect 0 "$answer" "$java" "${run[@]}" &
done
for job in $(jobs -p); do wait "$job"; done
await compgen -G "$folder/*.jsa"
is_warm "${run[@]}"
[[ $(stat -c %a "$folder") == 700 && -z $(find "$folder" -type f -perm /077) ]]

build_subject s/HELLO/JELLO/
expect 0 JELLO "$java" "${run[@]}"
await is_warm "${run[@]}"

archive=$(compgen -G "$folder/*.jsa")
truncate -s 5000 "$archive"
expect 0 JELLO "$java" "${run[@]}"
await is_warm "${run[@]}"

# Room for one application. Files that are not the cache's own stay.
touch -d '1 hour ago' "$archive" "$archive.123.part"
echo mine >"$folder/notes.txt"
expect 0 JELLO "$java" -XX:AutoCacheMaxSize=$(($(stat -c %s "$archive") * 3 / 2)) -cp classes Subject
await test ! -e "$archive"
[[ ! -e $archive.123.part && -e $folder/notes.txt ]]
is_warm -cp classes Subject

mkdir -m 777 open
expect 0 'others can write to it' "$java" -XX:AutoCacheDir=open "${run[@]}"
