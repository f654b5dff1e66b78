#!/bin/bash
# Installs each package outside the checkout, and has it run a job. The git install builds HEAD.
set -euo pipefail

scripts/packages.sh ccache python3-venv man-db
scripts/wheel.sh
scripts/deb.sh
source scripts/share-objects.sh
checkout=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

built=$checkout/build/deb/wm
"$built" gen --events 5000 -o events.jsonl
job() {
  "$1" run events.jsonl --size 1d --step 10m --tz Asia/Shanghai --lateness 30s --by region \
    --distinct user --ledger "$2.db" --final -o "$2.jsonl" 2>/dev/null
  "$1" verify "$2.db" >/dev/null
  # Only a current librdkafka knows this setting. It refuses the value before it connects.
  { "$1" skew kafka://127.0.0.1/none -X group.protocol=none 2>&1 || true; } | grep 'Invalid value'
  "$1" run events.jsonl --size 1m --lateness 30s --by region -o "$2.parquet" 2>/dev/null
  "$1" windows "$2.parquet" --event-time window_start --size 10m
  "$1" show "$2.db" | sed 's/,"published_at":[0-9.]*//'
}
job "$built" built >expected
test -s expected

pip_install() {
  python3 -m venv --without-pip "$1"
  "$checkout/build/wheel-venv/bin/pip" --python "$1/bin/python" install --quiet --no-compile \
    --disable-pip-version-check "$2"
  job "$1/bin/wm" "$1" | cmp - expected
  "$1/bin/python" -c 'import wmark; assert len(wmark.run("events.jsonl", size=60, lateness=30))'
}
echo "The wheel"
pip_install wheel "$checkout"/build/dist/*.whl
# It may take from the system only what every manylinux system has.
if ldd wheel/lib/*/site-packages/wmark/_native*.so | grep '=>' |
  grep -Ev 'wmark\.libs|lib(c|m|z|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so'; then
  exit 1
fi
echo "pip install git+file://"
pip_install git "git+file://$checkout"

echo "The .deb"
# apt says whether its dependencies can be met; unpacking it leaves the machine as it was.
apt-get install --simulate "$checkout"/build/dist/*.deb >/dev/null
dpkg-deb --extract "$checkout"/build/dist/*.deb root
job root/usr/bin/wm deb | cmp - expected
# The checkout has an Arrow too, which the package must not lean on.
test "$(ldd root/usr/lib/wmark/wmark_arrow.so | grep -Ec "lib(arrow|parquet)\.so.* => $PWD/")" = 2
if dpkg-deb --info "$checkout"/build/dist/*.deb control shlibs | grep -E 'lib(arrow|parquet|rdkafka)'; then
  exit 1
fi
test -s root/usr/lib/wmark/wmark_arrow.LICENSE
diff -r "$checkout/docs" root/usr/share/doc/wmark/docs
grep -q '^ExecStart=/usr/bin/wm ' root/usr/lib/systemd/system/wmark@.service
man --warnings --local-file root/usr/share/man/man1/wm.1 2>man.log | grep -- --lateness >/dev/null
if grep . man.log; then exit 1; fi

echo "The C++ example"
cp -r "$checkout/examples/cpp" example
cmake -S example -B example/build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/root/usr" >/dev/null
cmake --build example/build >/dev/null
example/build/close_windows events.jsonl | cmp - <("$built" close events.jsonl --size 1m --lateness 30s)
status=0
example/build/close_windows absent 2>/dev/null || status=$?
test "$status" = 3
