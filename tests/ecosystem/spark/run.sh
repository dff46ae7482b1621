#!/usr/bin/env bash
# A standalone Spark cluster, a master and two workers, runs a shuffle and a SQL join.
# needs: org.apache.spark:spark-sql_2.13:4.2.0
set -euo pipefail

export SPARK_HOME=$PWD SPARK_LOCAL_IP=127.0.0.1 SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_DIRS=$PWD/scratch
mkdir jars
touch RELEASE
tr : '\n' <<<"$LIBRARIES" | xargs -d '\n' ln -sf -t jars
jar --create --file job.jar -C "${CLASSPATH%%:*}" .

# What bin/spark-class does, which is not among the jars.
spark_class() {
    local words
    mapfile -d '' -t words < <(java -cp "jars/*" org.apache.spark.launcher.Main "$@" | tail -n +2)
    exec "${words[@]}"
}

trap 'kill $(jobs -p); wait' EXIT
SPARK_MASTER_OPTS=-Dspark.master.rest.enabled=false \
    spark_class org.apache.spark.deploy.master.Master --host 127.0.0.1 --port 0 --webui-port 0 >master.log 2>&1 &
until master=$(grep -om 1 'spark://127.0.0.1:[0-9]*' master.log); do
    kill -0 $!
    sleep 0.2
done
for worker in 1 2; do
    spark_class org.apache.spark.deploy.worker.Worker --host 127.0.0.1 --webui-port 0 --cores 1 --memory 1g \
        --work-dir "worker$worker" "$master" >"worker$worker.log" 2>&1 &
done
(spark_class org.apache.spark.deploy.SparkSubmit --master "$master" --class Orders --conf spark.ui.enabled=false \
    --conf spark.cores.max=2 --conf spark.scheduler.minRegisteredResourcesRatio=1 \
    --conf spark.scheduler.maxRegisteredResourcesWaitingTime=300s job.jar)
