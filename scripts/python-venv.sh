#!/bin/bash
# Makes build/python-venv, with this checkout's wheel and what it is tested and compared with.
set -euo pipefail

command -v java >/dev/null || { echo "Spark needs Java 25." >&2; exit 1; }
scripts/venv.sh build/python-venv tests/python/requirements.txt
scripts/wheel.sh
build/python-venv/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps \
  build/dist/*.whl
