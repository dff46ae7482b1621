#!/usr/bin/env bash
# A web application on Tomcat, Jackson, Hibernate and H2, under load from another process.
# needs: org.springframework.boot:spring-boot-starter-web:3.5.6
# needs: org.springframework.boot:spring-boot-starter-data-jpa:3.5.6
# needs: com.h2database:h2:2.3.232
# soak: no, it is the server that runs throughout
set -euo pipefail

java shop.Shop --server.address=127.0.0.1 --server.port=0 --spring.jpa.open-in-view=false >&2 &
server=$!
trap 'kill $server; wait' EXIT
until [[ -s application.port ]]; do
    kill -0 $server
    sleep 0.1
done
echo "measured $SECONDS seconds to start"

# First at a rate that both VMs can keep, to compare their memory; then as fast as the server answers.
for load in "$((LOAD_SECONDS / 5)) 200" "$LOAD_SECONDS"; do
    # shellcheck disable=SC2086
    java shop.Customers "$(cat application.port)" $load
    echo "measured $(($(ps -o rss= -p $server) / 1024)) MB resident"
done
