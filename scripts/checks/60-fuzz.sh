#!/bin/bash
# Fuzzes each target for FUZZ_SECONDS. What it learns stays in build/fuzz/corpus for the next run.
set -euo pipefail

scripts/packages.sh clang-22 libclang-rt-22-dev
scripts/build.sh fuzz fuzzer

cd build/fuzz
fuzz() {
  mkdir -p "corpus/$1"
  if WMARK_FUZZ=$1 tests/fuzzer "corpus/$1" -max_total_time="${FUZZ_SECONDS:-8}" -max_len=1024 \
    -timeout=20 -artifact_prefix="$PWD/$1-" >"$1.log" 2>&1; then
    echo "$1: $(tail -n 1 "$1.log")"
  else
    tail -n 50 "$1.log"
    return 1
  fi
}
export -f fuzz
tests/fuzzer | xargs -I {} --max-procs="$(nproc)" bash -c 'fuzz {}'
