#!/usr/bin/env bash
# Micrometer's meters, a remote JMX client and Mission Control's parser watch a VM.
# needs: io.micrometer:micrometer-core:1.15.4
# needs: org.openjdk.jmc:flightrecorder:9.1.0
# soak: no, its answers list the recordings
set -euo pipefail

port=$(java Monitoring)
java -Djava.rmi.server.hostname=127.0.0.1 -Dcom.sun.management.jmxremote.{port="$port",host=127.0.0.1,authenticate=false,ssl=false} \
    Monitoring "$port" 2>errors
