#!/usr/bin/env bash
# The published tests of Guava's testlib, and the suites that it generates for Guava's collections and the JDK's.
# needs: com.google.guava:guava-testlib:33.4.8-jre
# needs: com.google.guava:guava-testlib:33.4.8-jre:tests
# needs: com.google.truth:truth:1.4.4
# needs: org.junit.vintage:junit-vintage-engine:5.13.4
# needs: org.junit.platform:junit-platform-launcher:1.13.4
# uses: Suite.java
set -euo pipefail

java -ea -Xmx1536m --add-opens=java.base/java.{lang,util}=ALL-UNNAMED Suite
java -ea Generated
