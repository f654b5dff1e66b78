#!/bin/bash
# Builds a .deb in build/dist, in a folder of its own so that it always carries Arrow and librdkafka.
set -euo pipefail

scripts/packages.sh build dpkg-dev file
env -u WMARK_ARROW_PREFIX cmake --preset release -B build/deb --log-level=WARNING \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache || true)" -DWMARK_TESTS=OFF \
  -DWMARK_BUNDLE_LIBRDKAFKA=ON -DWMARK_BUNDLE_ARROW=ON >/dev/null
cmake --build build/deb --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
rm -f build/dist/*.deb
cpack --config build/deb/CPackConfig.cmake -B build/deb/package >/dev/null
mkdir -p build/dist
mv build/deb/package/*.deb build/dist
ls build/dist/*.deb
