#!/usr/bin/env bash
# Guava's published tests.
# needs: com.google.guava:guava-tests:33.4.8-jre:tests
# needs: com.google.guava:guava-testlib:33.4.8-jre
# needs: com.google.truth:truth:1.4.4
# needs: com.google.truth.extensions:truth-java8-extension:1.4.4
# needs: com.google.jimfs:jimfs:1.3.0
# needs: com.google.caliper:caliper:1.0-beta-3
# needs: org.mockito:mockito-core:4.11.0
# needs: org.junit.vintage:junit-vintage-engine:5.13.4
# needs: org.junit.platform:junit-platform-launcher:1.13.4
# uses: Suite.java
set -euo pipefail

java -ea -Xmx1536m -Duser.language=hi -Duser.country=IN \
    --add-opens=java.base/{java.lang,java.util,sun.security.jca}=ALL-UNNAMED Suite
