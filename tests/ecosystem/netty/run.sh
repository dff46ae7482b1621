#!/usr/bin/env bash
# Netty's native epoll transport, with TLS from the JDK and from BoringSSL.
# needs: io.netty:netty-handler:4.2.6.Final
# needs: io.netty:netty-transport-native-epoll:4.2.6.Final:linux-x86_64
# needs: io.netty:netty-tcnative-boringssl-static:2.0.73.Final:linux-x86_64
# quick: yes
set -euo pipefail

keytool -genkeypair -keystore keys.p12 -storepass example -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1 >&2
java --enable-native-access=ALL-UNNAMED Echo
