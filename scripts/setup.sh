#!/usr/bin/env bash
# Records the toolchain in build/toolchain.conf, for Make and the grader alike.
#
#   scripts/setup.sh            only record; never installs anything
#   scripts/setup.sh GROUP...   first install what the groups lack (see setup/install.sh)
#
# Run it from the course root. $NVCC, $CC and $NVCC_CCBIN choose the compilers.
# Exit status: 0 recorded, 1 something is missing or broken, 2 wrong call.
set -euo pipefail

readonly SOURCES=("${BASH_SOURCE[0]}" "${BASH_SOURCE[0]%.sh}"/{find,record,install}.sh)
readonly TOOLS=$PWD/.tools

say() {
    printf 'setup: %s\n' "$*" >&2
}

# fail CAUSE CURE
fail() {
    say "$1"
    printf '       %s\n' "$2" >&2
    exit 1
}

# Held until exit. `make -j` may start several runs, and each must see what the last one left.
lock() {
    mkdir -p build
    exec 9>build/setup.lock
    flock 9
}

# shellcheck source=scripts/setup/find.sh
source "${SOURCES[1]}"
# shellcheck source=scripts/setup/record.sh
source "${SOURCES[2]}"

check_choices
record
