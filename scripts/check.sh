#!/bin/bash
# Runs every executable in scripts/checks/, or those named, from the repository's root and in name
# order. Each installs what it needs. A failure does not stop the rest, so one run shows them all.
set -euo pipefail

for name in "$@"; do
  compgen -G "scripts/checks/[0-9][0-9]-$name.*" >/dev/null || { echo "No check is named $name" >&2; exit 2; }
done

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
printf '\n%s' "$summary"
exit "$status"
