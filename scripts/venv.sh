#!/bin/bash
# Usage: venv.sh FOLDER REQUIREMENTS [PYTHON]. Does nothing if they are installed there already.
set -euo pipefail

cmp -s "$2" "$1/installed.txt" && exit 0
scripts/packages.sh python3-venv
echo "Installing $2 in $1" >&2
"${3:-python3}" -m venv "$1"
"$1/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement "$2"
cp "$2" "$1/installed.txt"
