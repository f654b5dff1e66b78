#!/bin/bash
# Builds the wheel, and tests it against the program.
set -euo pipefail

scripts/packages.sh ccache
scripts/python-venv.sh
scripts/build.sh release wm

build/python-venv/bin/mypy
WM=$PWD/build/release/wm build/python-venv/bin/pytest --quiet -rs --tb=short
