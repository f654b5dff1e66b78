#!/bin/bash
# Runs one Apache Kafka broker on loopback, for trying things out and for tests.
# Usage: kafka.sh start|stop FOLDER [PORT]
#        kafka.sh configs FOLDER PORT ARGUMENT...   (Kafka's kafka-configs tool)
# FOLDER keeps the topics and the log. It listens on PORT (default 9092) and the port after it.
# With KAFKA_TLS_PORT it also listens there, for TLS and SCRAM; FOLDER/client.properties logs in.
set -euo pipefail

[[ $# -ge 2 && $1 =~ ^(start|stop|configs)$ ]] || { sed -n '2,6s/^# //p' "$0" >&2; exit 2; }
version=4.4.0
root=$(realpath "$(dirname "$0")/..")
jars=$root/build/kafka-$version
folder=$(realpath -m "$2") port=${3:-9092} tls_port=${KAFKA_TLS_PORT:-}
java=(java -Xmx768m -XX:+UseSerialGC -cp "$jars/lib/*")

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
  </dependency><dependency>
    <groupId>org.apache.kafka</groupId><artifactId>kafka-tools</artifactId><version>$version</version>
    <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
  </dependency></dependencies>
</project>
END
  mvn --quiet --batch-mode --file "$jars/pom.xml" dependency:copy-dependencies \
    -DoutputDirectory=partial >&2
  mv "$jars/partial" "$jars/lib"
}

add_tls() {
  local password=for-tests-only
  local keytool=(keytool -keystore "$folder/broker.p12" -storepass "$password" -alias broker)
  if [[ ! -f $folder/ca.pem ]]; then
    "${keytool[@]}" -genkeypair -keyalg EC -dname CN=broker -ext SAN=ip:127.0.0.1 2>/dev/null
    "${keytool[@]}" -exportcert -rfc >"$folder/ca.pem"
  fi
  users=(--add-scram "SCRAM-SHA-512=[name=wmark,password=$password]")
  cat >>"$folder/server.properties" <<END
ssl.keystore.type=PKCS12
ssl.keystore.location=$folder/broker.p12
ssl.keystore.password=$password
sasl.enabled.mechanisms=SCRAM-SHA-512
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
END
  cat >"$folder/client.properties" <<END
security.protocol=sasl_ssl
ssl.ca.location=$folder/ca.pem
sasl.mechanism=SCRAM-SHA-512
sasl.username=wmark
sasl.password=$password
END
}

start() {
  is_running && return
  [[ -d $jars/lib ]] || fetch_jars
  mkdir -p "$folder"
  local listeners=PLAINTEXT://127.0.0.1:$port${tls_port:+,SASL_SSL://127.0.0.1:$tls_port}
  cat >"$folder/server.properties" <<END
process.roles=broker,controller
node.id=1
listeners=$listeners,CONTROLLER://127.0.0.1:$((port + 1))
advertised.listeners=$listeners
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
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
  local users=()
  [[ -z $tls_port ]] || add_tls
  [[ -d $folder/data ]] || "${java[@]}" kafka.tools.StorageTool format "${users[@]}" \
    --cluster-id d21hcmstdGVzdC1icm9rZQ --config "$folder/server.properties" &>"$folder/log" ||
    { tail -n 20 "$folder/log" >&2; exit 1; }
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

configs() {
  "${java[@]}" org.apache.kafka.tools.ConfigCommand --bootstrap-server "127.0.0.1:$port" "$@"
}

"$1" "${@:4}"
