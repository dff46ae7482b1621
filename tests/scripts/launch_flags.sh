#!/usr/bin/env bash
# The flags of real launch scripts are accepted, and those that Reprise ignores still read back.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

expect 0 "Reprise" "$java" -XX:MaxMetaspaceSize=384m -XX:+UseG1GC -XX:InitiatingHeapOccupancyPercent=35 \
    -XX:+ExplicitGCInvokesConcurrent -XX:+AlwaysPreTouch -XX:G1HeapRegionSize=4m -XX:-OmitStackTraceInFastThrow \
    -XX:+PerfDisableSharedMem -XX:NativeMemoryTracking=summary -XX:+UnlockDiagnosticVMOptions -XX:+PrintNMTStatistics \
    -XX:CICompilerCount=2 -XX:+UseCompactObjectHeaders -XX:+UseStringDeduplication -version
"$java" -XX:G1ReservePercent=25 -XX:-UseCompressedOops -Xmx1g -XX:+PrintFlagsFinal -version 2>&1 | tr -s ' ' >final
expect 0 "size_t MaxHeapSize = 1073741824 {product} {command line}" cat final
expect 0 "intx G1ReservePercent = 25 {ignored} {command line}" cat final
expect 0 "bool UseCompressedOops = true" cat final
expect 0 "-XX:+UseNUMA" "$java" -XX:+UseNUMA -XX:+PrintCommandLineFlags -version
expect 0 "deprecated" "$java" -Xverify:none -version

expect 1 "Multiple garbage collectors selected" "$java" -XX:+UseG1GC -XX:+UseSerialGC -version
expect 1 "Unrecognized VM option 'UseConcMarkSweepGC'" "$java" -XX:+UseConcMarkSweepGC -version
expect 1 "Improperly specified VM option 'MaxMetaspaceSize=lots'" "$java" -XX:MaxMetaspaceSize=lots -version
expect 1 "does not support the VM option 'AllocateHeapAt=x'" "$java" -XX:AllocateHeapAt=x -version

printf '\xEF\xBB\xBF-Dfirst=1\r\n\r\n"-Dsecond=two words"\r\n' >"my öptions"
expect 0 "first = 1" "$java" "-XX:VMOptionsFile=my öptions" -XshowSettings:properties -version
expect 0 "second = two words" "$java" "-XX:VMOptionsFile=my öptions" -XshowSettings:properties -version
printf '# The heap isn'"'"'t large\r-Dthird=a#b # why\r' >commented
expect 0 "third = a#b" "$java" -XX:VMOptionsFile=commented -XshowSettings:properties -version
printf '# Flags\r\nMaxHeapSize=64m\r\n+UseSerialGC\r\n' >.hotspotrc
expect 0 "64.00M" "$java" -XX:Flags=.hotspotrc -XshowSettings:vm -version
expect 0 "96.00M" "$java" -Xmx96m -XX:Flags=.hotspotrc -XshowSettings:vm -version
expect 1 "Could not read options file 'absent'" "$java" -XX:VMOptionsFile=absent -version
expect 0 "a = last" env _JAVA_OPTIONS=-Da=last JAVA_TOOL_OPTIONS=-Da=first "$java" -Da=middle -XshowSettings:properties -version
