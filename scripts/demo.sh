#!/usr/bin/env bash
# `make demo`: shows the grader on a lab that passes, and on a race that a GPU hides.
set -euo pipefail
cd "$(dirname "$0")/.."

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show ./grade lab04 --reference
racy=solutions/04-reduce/wrong/last_warp_volatile.cu
# That file is wrong on purpose, so status 1 is the right one.
status=0
show ./grade lab04 --task sum_tree --file "$racy" || status=$?
[[ $status == 1 ]]
