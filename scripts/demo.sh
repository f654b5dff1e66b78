#!/bin/bash
# Replays two days of sales into a ledger, and asks why one hour's total changed after it was shown.
set -euo pipefail

PATH=$PWD/build/release:$PATH
rm -rf build/demo
mkdir -p build/demo
cd build/demo

step() {
  printf '\n# %s\n$ %s\n' "$1" "${*:2}"
  "${@:2}" 2>&1
}

job=(wm run sales.jsonl --size 1h --lateness 30s --by region --replay --ledger sales.db)
hour=(--from 2026-01-01T09:00Z --to 2026-01-01T10:00Z --format table)
shown_at=2026-01-01T10:01Z

wm gen --events 20000 --span 2d --seed 4 -o sales.jsonl
summary=$("${job[@]}" 2>&1)
wm explain sales.db --since "$shown_at" "${hour[@]}" | sed -n 1p

printf '\n# %s\n$ %s\n%s\n' "Two days of sales were replayed into a ledger, by hour and region." \
  "${job[*]}" "${summary%%$'\n'*}"
step "What a dashboard showed yesterday, a minute after that hour ended:" \
  wm show sales.db --as-of "$shown_at" "${hour[@]}"
step "What it shows today:" wm show sales.db "${hour[@]}"
step "Why:" wm explain sales.db --since "$shown_at" --events "${hour[@]}"
printf '\nThe ledger is build/demo/sales.db. Try: build/release/wm report build/demo/sales.db\n'
