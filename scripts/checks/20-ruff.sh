#!/bin/sh
set -eu
scripts/venv.sh build/lint-venv scripts/requirements.txt
build/lint-venv/bin/ruff check --quiet .
