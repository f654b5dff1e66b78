#!/bin/bash
# Lints the unity sources: most of the time goes on library headers, and these include each once.
set -euo pipefail

scripts/packages.sh clang-tidy-22 clang-22 libclang-rt-22-dev
# This preset has every source, the fuzzer's too, and flags that are meant for Clang.
cmake --preset fuzz --log-level=WARNING >/dev/null
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/fuzz/compile_commands.json |
  xargs --delimiter='\n' --max-args=1 --max-procs="$(nproc)" clang-tidy-22 --quiet -p build/fuzz 2>&1 |
  sed '/^[0-9]* warnings\? generated/d'
