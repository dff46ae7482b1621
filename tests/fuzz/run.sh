#!/usr/bin/env bash
# usage: run.sh BUILD STOCK_JDK [TARGET|all] [SECONDS]. `./dev fuzz` calls this; docs/contributing.md describes it.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
work=$1/fuzz
jdk=$2
targets=("${3:-all}")
seconds=${4:-1200}
[[ ${targets[0]} != all ]] || targets=(class_file archive training replay options directives attach)

# An index of one item, which covers the whole file, with one layout and one field.
seed_archive() {
    printf '\0\0\1\0\0\0\1\0\0\0\1\0\0\0\10\0\0\0%b%b%b%b' '\0\0\0\0\x48\x10\0\0\0\0\0\0\0\0\0\0' \
        '\0\0\0\0\0\0\0\0\1\0\0\0\0\0\x08\0' '\0\0\0\0\0\0\0\0\4\0\0\0\0\0\0\0' 'Sample\0\0' >"$1/index"
}

seed() {
    case $1 in
    class_file)
        "$jdk/bin/javac" -g -parameters -d "$work/mutants" "$here"/mutants/*.java
        "$jdk/bin/java" -cp "$work/mutants" Mutants specimens "$2"
        ;;
    archive) seed_archive "$2" ;;
    training) printf '\1\1\12\2A\0\7\1B\0\0\1\0\2\3\5\1C' >"$2/profile" ;;
    replay) cp "$root"/tests/formats/replay_*.log "$2" ;;
    *) cp "$here/seeds/$1"/* "$2" ;;
    esac
}

# The words that the parsers compare their input with.
write_dictionary() {
    local sources=()
    case $1 in
    class_file) sources=(classfile/attributes.c) ;;
    replay) sources=(compiler/replay/shapes.c compiler/questions.def) ;;
    options) sources=(launch/options.c base/log_output.h jit/control/options.def) ;;
    directives) sources=(jit/control/options.def) ;;
    esac
    printf '%s\n' '"\x00"'
    [[ $1 != options ]] || sed -n 's/^FLAG([A-Z]*, \([A-Za-z0-9]*\),.*/"-XX:\1"/p' "$root"/src/base/flags/*.def
    ((${#sources[@]} == 0)) || (cd "$root/src" && grep -ohE '"[-A-Za-z0-9_:=+/]{2,40}"' "${sources[@]}" | sort -u)
}

# Of the processes that this shell has waited for.
count_processor_seconds() {
    local fields
    read -ra fields <"/proc/$$/stat"
    spent=$(((fields[15] + fields[16]) / $(getconf CLK_TCK)))
}

# The VM keeps what it reads from options for good, so such a process gets only so many inputs.
run() {
    local corpus=$work/corpus/$1 log=$work/$1.log runs=-1 start
    [[ $1 != @(options|directives|attach) ]] || runs=50000
    [[ -d $corpus ]] || { mkdir -p "$corpus" && seed "$1" "$corpus"; }
    write_dictionary "$1" >"$work/$1.words"
    : >"$log"
    count_processor_seconds
    start=$spent
    while ((spent - start < seconds)); do
        if ! "$work/fuzz_$1" "$corpus" -dict="$work/$1.words" -max_total_time=$((start + seconds - spent + 5)) -runs="$runs" \
            -max_len=16384 -timeout=0 -report_slow_units=100000 -rss_limit_mb=4096 -malloc_limit_mb=512 -detect_leaks=0 \
            -close_fd_mask=3 -artifact_prefix="$work/$1-" 2>>"$log"; then
            grep -E -A14 -m1 'ERROR|runtime error' "$log"
            echo "FAIL $1; see $log. To see it again: $work/fuzz_$1 $(sed -n 's/.*Test unit written to //p' "$log")"
            return 1
        fi
        count_processor_seconds
    done
    awk -v name="$1" -v seconds=$((spent - start)) '$2 == "DONE" { runs += substr($1, 2); edges = $4 }
        END { print "ok  ", name ":", runs, "inputs in", seconds, "processor seconds,", edges, "edges" }' "$log"
}

[[ -f $here/${targets[0]}.c && ${targets[0]} != harness ]] || { echo "There is no target '${targets[0]}'; see docs/contributing.md" >&2 && exit 2; }
[[ -f $work/build.ninja ]] || cmake -G Ninja -S "$root" -B "$work" -DREPRISE_FUZZ=ON -DREPRISE_JDK="$jdk" >/dev/null
cmake --build "$work" --target "${targets[@]/#/fuzz_}" >"$work/build.log" || { cat "$work/build.log" && exit 1; }
export ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=16 UBSAN_OPTIONS=print_stacktrace=1
status=0
for target in "${targets[@]}"; do
    run "$target" || status=1
done
exit $status
