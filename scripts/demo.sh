#!/usr/bin/env bash
# `make demo`: shows the grader on a lab that passes, and on a typical mistake.
set -euo pipefail
cd "$(dirname "$0")/.."

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

./grade build lab04
if ! ./grade device; then
    echo 'Everything is built, but grading needs an NVIDIA GPU.'
    exit 0
fi
show ./grade lab04 --reference
# This file is wrong on purpose, so status 1 is the right one.
show ./grade lab04 --task compose --file solutions/04-reduce/wrong/compose_folds_halves.cu || [ $? -eq 1 ]
