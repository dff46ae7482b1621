#!/usr/bin/env bash
# jcstress runs tests/concurrency, with each actor at each level, and then on the portable VM. It needs two processors.
# shellcheck source=tests/checks.sh
source "$(dirname "$0")/../checks.sh"

cp "$project/tests/concurrency/pom.xml" .
mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath -Dmdep.outputFile=libraries
CLASSPATH=classes:$(<libraries)
export CLASSPATH
"$javac" -proc:full -d classes "$project"/tests/concurrency/*.java
test_count=$(cat "$project"/tests/concurrency/*.java | grep -c '@JCStressTest')

# stress NAME JCSTRESS_OPTION...: every test ran, none had a forbidden outcome, and the control saw a real race.
stress() {
    local name=$1
    shift
    "$java" org.openjdk.jcstress.Main -m quick -c 2 -iters 1 -v -r "$name" "$@" >"$name.log" 2>&1 || {
        sed -n '/^RUN RESULTS/,$p' "$name.log" | grep -A 25 -E '\[(FAILED|.*ERROR|TIMEOUT)\]'
        exit 1
    }
    (($(grep -oP '\[OK\] \Kconcurrency\S+' "$name.log" | sort -u | wc -l) == test_count))
    grep -qE '^ +0, 0 +[1-9][0-9,]* .*Interesting' "$name.log"
}

# jcstress itself pairs the interpreter, plain baseline code and optimized code, through compiler directives.
stress split -time 200 -jvmArgs -XX:CompileThresholdScaling=0.1
stress profiling -time 300 -sc false -jvmArgs '-XX:TieredStopAtLevel=3 -XX:CompileThresholdScaling=0'
stress changing -time 1000 -sc false -jvmArgs '-Xmn1m -XX:CompileThresholdScaling=0.05 -XX:+DeoptimizeALot -XX:DeoptimizeALotInterval=100'
stress portable -time 1000 -sc false -jvmArgs '-zero -XX:+UseLLVM -XX:CompileThresholdScaling=0.1'
