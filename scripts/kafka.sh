#!/bin/bash
# Runs one Apache Kafka broker on loopback, for trying things out and for tests.
# Usage: kafka.sh start|stop FOLDER [PORT]
# FOLDER keeps the topics and the log. It listens on PORT (default 9092) and the port after it.
set -euo pipefail

[[ $# -ge 2 && $1 =~ ^(start|stop)$ ]] || { sed -n '2,4s/^# //p' "$0" >&2; exit 2; }
version=4.4.0
root=$(realpath "$(dirname "$0")/..")
jars=$root/build/kafka-$version
folder=$(realpath -m "$2") port=${3:-9092}

is_running() {
  [[ -f $folder/pid ]] && grep -qsaF "$folder/server.properties" "/proc/$(<"$folder/pid")/cmdline"
}

fetch_jars() {
  command -v mvn >/dev/null || "$root/scripts/packages.sh" maven
  mkdir -p "$jars"
  cat >"$jars/pom.xml" <<END
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>wmark</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies><dependency>
    <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>$version</version>
  </dependency></dependencies>
</project>
END
  mvn --quiet --batch-mode --file "$jars/pom.xml" dependency:copy-dependencies \
    -DoutputDirectory=partial >&2
  mv "$jars/partial" "$jars/lib"
}

start() {
  is_running && return
  [[ -d $jars/lib ]] || fetch_jars
  mkdir -p "$folder"
  cat >"$folder/server.properties" <<END
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$((port + 1))
advertised.listeners=PLAINTEXT://127.0.0.1:$port
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:$((port + 1))
log.dirs=$folder/data
num.partitions=3
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
log.cleaner.backoff.ms=200
END
  local java=(java -Xmx768m -XX:+UseSerialGC -cp "$jars/lib/*")
  [[ -d $folder/data ]] || "${java[@]}" kafka.tools.StorageTool format \
    --cluster-id d21hcmstdGVzdC1icm9rZQ --config "$folder/server.properties" &>"$folder/log"
  setsid "${java[@]}" kafka.Kafka "$folder/server.properties" </dev/null &>>"$folder/log" &
  echo $! >"$folder/pid"
  for ((tries = 0; tries < 600; ++tries)); do
    sleep 0.2
    is_running || break
    (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null && return
  done
  tail -n 20 "$folder/log" >&2
  stop
  echo "The broker did not start." >&2
  exit 1
}

stop() {
  is_running || return 0
  kill "$(<"$folder/pid")"
  while is_running; do sleep 0.1; done
}

"$1"
