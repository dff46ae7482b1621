#!/usr/bin/env bash
# Commons Lang's published tests.
# needs: org.apache.commons:commons-lang3:3.19.0
# needs: org.apache.commons:commons-lang3:3.19.0:tests
# needs: org.apache.commons:commons-text:1.14.0
# needs: org.easymock:easymock:5.6.0
# needs: org.junit.platform:junit-platform-commons:1.13.4
# needs: org.junit.jupiter:junit-jupiter-api:5.13.4
# needs: org.junit.jupiter:junit-jupiter-params:5.13.4
# needs: org.junit-pioneer:junit-pioneer:1.9.1
# needs: org.junit.jupiter:junit-jupiter:5.13.4
# needs: org.junit.platform:junit-platform-launcher:1.13.4
# needs: org.openjdk.jmh:jmh-core:1.37
# needs: com.google.code.findbugs:jsr305:3.0.2
# uses: Suite.java
# soak: no, it takes five minutes with no stress
set -euo pipefail

java -ea -Xmx512m --add-opens=java.base/java.{lang,lang.reflect,util,time,time.chrono}=ALL-UNNAMED Suite
