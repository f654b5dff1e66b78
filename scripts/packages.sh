#!/bin/bash
# Installs the system packages that are missing. Each argument is a group below, or a package.
set -euo pipefail

declare -A groups=(
  [build]="ninja-build tzdata libabsl-dev libcli11-dev libfmt-dev libhwy-dev libisal-dev
           libjemalloc-dev libsimdjson-dev libsqlite3-dev libtomlplusplus-dev libxxhash-dev libzstd-dev
           pkgconf libcpp-httplib-dev librdkafka-dev prometheus-cpp-dev python3-pip"
  [test]="ccache libgtest-dev libgmock-dev libcsv-dev curl gzip zstd python3 sqlite3 time zsh fish"
  [bench]="python3-venv time linux-perf"
)

if ! command -v apt-get >/dev/null; then
  echo "No packages are installed for you without apt-get; CMake names any that are missing." >&2
  exit 0
fi

missing=()
for name in "$@"; do
  for package in ${groups[$name]:-$name}; do
    status=$(dpkg-query --show --showformat '${db:Status-Status} ' "$package" 2>/dev/null) || true
    [[ " $status" == *" installed "* ]] || missing+=("$package")
  done
done
((${#missing[@]} > 0)) || exit 0

echo "Installing system packages: ${missing[*]}" >&2
as_root=()
if ((EUID != 0)); then
  command -v sudo >/dev/null || { echo "That needs root, and there is no sudo." >&2; exit 1; }
  as_root=(sudo)
fi
apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
# One stale source fails the update, yet the packages may well come from another.
"${apt[@]}" update || true
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
