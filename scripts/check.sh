#!/bin/bash
# Runs every executable in scripts/checks/, or those named, from the repository's root and in name
# order. Each installs what it needs. A failure does not stop the rest, so one run shows them all.
set -euo pipefail

summary="" status=0
for script in scripts/checks/*; do
  name=$(basename "${script%.*}")
  name=${name#*-}
  [[ -x $script && ($# == 0 || " $* " == *" $name "*) ]] || continue
  echo "== $name"
  start=$SECONDS verdict=passed
  "$script" || { verdict=FAILED status=1; }
  summary+=$(printf '%-10s %s %5d s' "$name" "$verdict" $((SECONDS - start)))$'\n'
done
[[ -n $summary ]] || { echo "No check is named: $*" >&2; exit 2; }
printf '\n%s' "$summary"
exit "$status"
