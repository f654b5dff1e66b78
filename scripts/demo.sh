#!/bin/bash
set -euo pipefail

build/release/wm gen | build/release/wm close - --size 10m --lateness 30s --format table
