#!/bin/bash
# Usage: build.sh PRESET TARGET [CMAKE_OPTION...]
set -euo pipefail
preset=$1 target=$2
shift 2

cmake --preset "$preset" --log-level=WARNING \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache || true)" "$@" >/dev/null
# Ninja's default of two more jobs than cores only costs memory, of which a unity build takes much.
cmake --build "build/$preset" --target "$target" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
