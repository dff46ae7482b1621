#!/usr/bin/env bash
# The steady state of real libraries, on HotSpot and on Reprise.
# Arguments: a scratch folder, the stock JDK, the image, seconds for each run, and perhaps some of the programs.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$1 stock=$2 image=$3 seconds=$4
shift 4
programs=("$@")
(($# > 0)) || programs=(spring lucene h2 jackson netty scalac)

mkdir -p "$scratch/classes"
[[ $scratch/libraries -nt $here/pom.xml ]] || JAVA_HOME=$stock mvn --batch-mode --quiet --file "$here/pom.xml" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath -Dmdep.outputFile="$scratch/libraries"
path=$scratch/classes:$(<"$scratch/libraries")
"$stock/bin/javac" -parameters -proc:none -cp "$path" -d "$scratch/classes" "$here"/*.java

measure() {
    "$1/bin/java" --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -cp "$path" \
        -Dscala.source="$here/../../tests/ecosystem/scala/Algebra.scala" -Dscratch="$scratch" \
        applications.Steady "$2" "$seconds" 2>"$scratch/errors" | tail -n 1
}

printf '%-10s%10s%10s%7s%10s%10s%7s\n' '' ms HotSpot ratio 'CPU ms' HotSpot ratio
for program in "${programs[@]}"; do
    read -r answer time cpu < <(measure "$image" "$program") || true
    read -r their_answer their_time their_cpu < <(measure "$stock" "$program")
    if [[ $answer != "$their_answer" ]]; then
        echo "$program: the answer differs from HotSpot's" >&2
        exit 1
    fi
    echo "$program $time $their_time $cpu $their_cpu"
done | awk '{ printf "%-10s%10.1f%10.1f%7.2f%10.1f%10.1f%7.2f\n", $1, $2, $3, $2 / $3, $4, $5, $4 / $5; fflush()
              time += log($2 / $3); cpu += log($4 / $5) }
        END { if (NR) printf "applications: time %.2fx, processor time %.2fx HotSpot\n", exp(time / NR), exp(cpu / NR) }'
