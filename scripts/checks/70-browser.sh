#!/bin/bash
# Opens the HTML report in headless Chromium. CHROMIUM and WM name other programs to use.
set -euo pipefail

if [[ -z ${CHROMIUM:-} ]]; then
  CHROMIUM=$(command -v chromium || command -v google-chrome) ||
    { scripts/packages.sh chromium && CHROMIUM=$(command -v chromium); }
fi
if [[ -z ${WM:-} ]]; then
  scripts/packages.sh build
  scripts/build.sh release wm -DWMARK_TESTS=OFF
fi
scripts/venv.sh build/browser-venv tests/report/browser/requirements.txt
build/browser-venv/bin/python tests/report/browser/page_test.py "${WM:-build/release/wm}" "$CHROMIUM"
