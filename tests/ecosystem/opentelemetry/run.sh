#!/usr/bin/env bash
# OpenTelemetry's agent instruments the web application, and logs its spans.
# needs: org.springframework.boot:spring-boot-starter-web:3.5.6
# needs: org.springframework.boot:spring-boot-starter-data-jpa:3.5.6
# needs: com.h2database:h2:2.3.232
# needs: io.opentelemetry.javaagent:opentelemetry-javaagent:2.21.0
# uses: ../spring-boot/Shop.java
# uses: ../spring-boot/Customers.java
set -euo pipefail

agent=$(tr : '\n' <<<"$LIBRARIES" | grep opentelemetry-javaagent)
export OTEL_TRACES_EXPORTER=logging OTEL_METRICS_EXPORTER=none OTEL_LOGS_EXPORTER=none
java -javaagent:"$agent" -cp "${CLASSPATH/$agent/}" shop.Shop --server.address=127.0.0.1 --server.port=0 >log 2>&1 &
server=$!
trap 'kill $server; wait' EXIT
until [[ -s application.port ]]; do
    kill -0 $server
    sleep 0.1
done
echo "measured $SECONDS seconds to start"
java shop.Customers "$(cat application.port)" 2
sed -n "s/.*LoggingSpanExporter - \('[^']*'\) : [0-9a-f ]* \([A-Z]*\) \[tracer: \([^:]*\).*/\1 \2 \3/p" log | sed 's/[0-9a-f-]\{36\}//' | sort -u
