#!/usr/bin/env bash
# Commons Collections' published tests.
# needs: org.apache.commons:commons-collections4:4.5.0
# needs: org.apache.commons:commons-collections4:4.5.0:tests
# needs: org.apache.commons:commons-lang3:3.19.0
# needs: commons-codec:commons-codec:1.18.0
# needs: commons-io:commons-io:2.19.0
# needs: com.google.guava:guava-testlib:33.4.8-jre
# needs: org.easymock:easymock:5.6.0
# needs: org.junit.jupiter:junit-jupiter:5.13.4
# needs: org.junit.vintage:junit-vintage-engine:5.13.4
# needs: org.junit.platform:junit-platform-launcher:1.13.4
# uses: Suite.java
set -euo pipefail

java -ea -Xmx1g Suite
