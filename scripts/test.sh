#!/bin/bash
# Usage: test.sh PRESET
set -euo pipefail

scripts/build.sh "$1" all -DWMARK_TESTS=ON

# Older sanitizers cannot start under the wide address randomisation of newer kernels.
launcher=()
if [[ $1 == *san ]] && setarch -R true 2>/dev/null; then launcher=(setarch -R); fi
status=0
"${launcher[@]}" ctest --preset "$1" --parallel "$(nproc)" || status=$?
grep -h '^Skipped' "build/$1/Testing/Temporary/LastTest.log" | sort -u || true
exit "$status"
