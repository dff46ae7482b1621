#!/usr/bin/env bash
# usage: bench/warm/run.sh IMAGE STOCK-JDK WORK-FOLDER
# Spring Boot's first response, from its usual jar of jars, and `mvn package`: on HotSpot with default flags, and on
# the image without and with -XX:+AutoCache. Each figure is the median of ROUNDS runs, the three taking turns.
set -euo pipefail

project=$(cd "$(dirname "$0")/../.." && pwd)
image=$(realpath "$1")
stock=$(realpath "$2")
rounds=${ROUNDS:-3}
mkdir -p "$3"
cd "$3"
cache=$PWD/cache

prepare() {
    mkdir -p shop/src/main/java/shop words
    cp "$project/bench/warm/pom.xml" shop
    cp "$project/tests/ecosystem/spring-boot/Shop.java" shop/src/main/java/shop
    [[ -f shop/target/shop-1.jar ]] || (cd shop && JAVA_HOME=$stock mvn --quiet --batch-mode package)
    cp -r "$project/tests/maven/." words
    sed -i 's/startsWith("Reprise")/contains("VM")/' words/src/test/java/demo/WordsTest.java
    (cd words && JAVA_HOME=$stock mvn --quiet --batch-mode package)
    rm -rf "$cache"
}

now() {
    echo $((${EPOCHREALTIME/[.,]/} / 1000))
}

# Each of these two prints milliseconds.
spring_boot() {
    local start server
    rm -f application.port
    start=$(now)
    "$JAVA_HOME/bin/java" -jar shop/target/shop-1.jar --server.address=127.0.0.1 --server.port=0 >shop.log 2>&1 &
    server=$!
    until [[ -s application.port ]]; do
        kill -0 $server
        sleep 0.02
    done
    curl --silent --fail --noproxy '*' --output /dev/null --json '{"name": "tea"}' \
        "http://127.0.0.1:$(cat application.port)/items"
    echo $(($(now) - start))
    kill $server
    wait $server || true
}

maven() {
    local start
    rm -rf words/target
    start=$(now)
    (cd words && mvn --offline --quiet --batch-mode package >../maven.log 2>&1)
    echo $(($(now) - start))
}

# An archive is made in the background, under a lock, and must not share the processors with the next run.
with_cache() {
    JAVA_HOME=$image JAVA_TOOL_OPTIONS="-XX:+AutoCache '-XX:AutoCacheDir=$cache'" "$1"
    sleep 0.5
    find "$cache" -name '*.lock' -exec flock {} true \;
}

median() {
    printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"
}

prepare
printf '%-12s %11s %11s %6s %11s %6s\n' '' 'HotSpot ms' 'no cache' ratio AutoCache ratio
for program in spring_boot maven; do
    with_cache $program >/dev/null
    theirs=() plain=() cached=()
    for ((round = 0; round < rounds; round++)); do
        theirs+=("$(JAVA_HOME=$stock $program)")
        plain+=("$(JAVA_HOME=$image $program)")
        cached+=("$(with_cache $program)")
    done
    echo "$program $(median "${theirs[@]}") $(median "${plain[@]}") $(median "${cached[@]}")" |
        awk '{ printf "%-12s %11d %11d %6.2f %11d %6.2f\n", $1, $2, $3, $3 / $2, $4, $4 / $2 }'
done
