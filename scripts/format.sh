#!/bin/bash
# Formats the C++ and Python sources. With --check it only says what it would change.
set -euo pipefail

scripts/packages.sh clang-format-22
scripts/venv.sh build/lint-venv scripts/requirements.txt

mode=(-i)
if [[ ${1:-} == --check ]]; then mode=(--dry-run --Werror); fi
find src tests include examples -name '*.[ch]pp' -exec clang-format-22 "${mode[@]}" {} +
build/lint-venv/bin/ruff format --quiet "$@" .
