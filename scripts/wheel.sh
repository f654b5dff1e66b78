#!/bin/bash
# Builds a wheel in build/dist that carries the libraries that it needs.
set -euo pipefail

scripts/packages.sh build python3-dev
scripts/venv.sh build/wheel-venv scripts/wheel-requirements.txt
PATH=$PWD/build/wheel-venv/bin:$PATH
source scripts/share-objects.sh

rm -rf build/bare-wheel build/dist/*.whl
pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation -w build/bare-wheel .
auditwheel repair -w build/dist build/bare-wheel/*.whl 2>build/bare-wheel/repair.log ||
  { cat build/bare-wheel/repair.log >&2; exit 1; }
ls build/dist/*.whl
