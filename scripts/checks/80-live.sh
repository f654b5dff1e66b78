#!/bin/bash
# Runs the Kafka tests on a real broker, and has promtool check the metrics and the alert rules.
# PRESET names the build to use, and KAFKA_PORT the first of three free ports.
set -euo pipefail

preset=${PRESET:-release} port=${KAFKA_PORT:-29092}
scripts/packages.sh build test
scripts/build.sh "$preset" live_test -DWMARK_TESTS=ON
work=$(mktemp -d)
trap 'scripts/kafka.sh stop "$work/broker"; rm -rf "$work"' EXIT

# The package would start a Prometheus server, so it is only unpacked.
promtool=$(command -v promtool || echo "$PWD/build/promtool/usr/bin/promtool")
if [[ ! -x $promtool ]]; then
  package=prometheus
  apt-cache show promtool &>/dev/null && package=promtool
  (cd "$work" && apt-get -qq download "$package" 2>/dev/null) ||
    { echo "Cannot download $package; try apt-get update." >&2; exit 1; }
  dpkg-deb --extract "$work"/*.deb build/promtool
fi
"$promtool" check rules deploy/alerts.yml
"$promtool" test rules tests/live/alerts_test.yml

export KAFKA_TLS_PORT=$((port + 2))
scripts/kafka.sh start "$work/broker" "$port"
WMARK_TEST_BROKER_FOLDER=$work/broker WMARK_TEST_BROKER_PORT=$port WMARK_TEST_PROMTOOL=$promtool \
  "build/$preset/tests/live_test" --gtest_filter='Kafka*:RealKafka*'
