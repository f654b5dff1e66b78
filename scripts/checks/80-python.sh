#!/bin/bash
# Builds the wheel, and tests it against the program: with Apache Arrow if micromamba can supply it.
set -euo pipefail

scripts/packages.sh ccache
scripts/python-venv.sh

arrow=${WMARK_ARROW_PREFIX:-}
if [[ -z $arrow ]] && command -v micromamba >/dev/null; then
  arrow=$PWD/build/arrow-prefix
  [[ -e $arrow/lib/libparquet.so ]] ||
    micromamba create --yes --quiet --prefix "$arrow" --channel conda-forge 'libparquet=25' >/dev/null
fi
[[ -n $arrow ]] || echo "Skipped: Parquet through Apache Arrow C++, for want of micromamba"
WMARK_ARROW_PREFIX=$arrow cmake --preset release -B build/arrow --log-level=WARNING \
  -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DWMARK_TESTS=OFF >/dev/null
cmake --build build/arrow --target wm --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"

build/python-venv/bin/mypy
WM=$PWD/build/arrow/wm build/python-venv/bin/pytest --quiet -rs --tb=short
