#!/bin/bash
# A folder of src/ may include only those in lower rows of the table in docs/architecture.md.
set -euo pipefail

# The front ends are siblings. These are the only exceptions: the C++ library's call(words) and
# Job(flags), and the wm that the Python package installs.
exceptions=(src/library/wmark.cpp:cli/words.hpp src/python/module.cpp:cli/program.hpp)

declare -A row_of
row=0
while IFS='|' read -r _ folders _; do
  row=$((row + 1))
  for folder in ${folders//[\`\/,]/ }; do row_of[$folder]=$row; done
done < <(grep -E '^\| `[a-z_]+/`' docs/architecture.md)

status=0
complain() {
  echo "$1" >&2
  status=1
}

for folder in "${!row_of[@]}"; do
  [[ -d src/$folder ]] || complain "docs/architecture.md lists $folder/, which is not in src/"
done
for path in src/*/; do
  folder=$(basename "$path")
  if [[ ! -v row_of[$folder] ]]; then
    complain "docs/architecture.md does not list $path"
    continue
  fi
  while IFS=: read -r file line header; do
    header=${header#*[\"<]}
    included=${header%%/*}
    if [[ " ${exceptions[*]} " == *" $file:$header "* ]]; then
      continue
    elif [[ $included == .. ]]; then
      complain "$file:$line: name the header from src/"
    elif [[ $included != "$folder" && -v row_of[$included] ]] && ((row_of[$included] <= row_of[$folder])); then
      complain "$file:$line: $included/ is not below $folder/"
    fi
  done < <(grep -rnoE '^ *# *include *["<][a-z_.]+/[^">]*' "$path")
done
exit "$status"
