#!/usr/bin/env bash
# Measures what a student costs in a class of each size in $SIZES, and the peak memory of
# build/bin/class itself. Builds come from the cache, which a first small class fills.
# It grades unconfined, since the system reports no CPU time for workers that die with their sandbox.
#
#     bench.sh [NEW_FOLDER]     keeps the runs there, as run-SIZE
set -uo pipefail
HERE=$(cd "$(dirname "$0")" && pwd) || exit 2
WORK=${1:-$(mktemp -d)}
[[ -n ${1:-} ]] || trap 'rm -rf "$WORK"' EXIT
mkdir -p "$WORK" && cd "$WORK" && mkfifo silence || exit 2

# Prints the peak in kB. `time` would give the largest of all descendants: the compiler's.
watch_memory() {
    local name value peak=0
    while kill -0 "$1"; do
        while read -r name value _; do
            [[ $name != VmHWM: ]] || peak=$value
        done <<<"$(<"/proc/$1/status")"
        read -rt 0.05 <>silence
    done 2>/dev/null
    echo "$peak"
}

# Sends its process id through the pipe first.
grade_class() {
    "$HERE/../../grade" class lab04 "class-$1/submissions" --output "run-$1" \
        --rubric "class-$1/rubric.conf" --seed 7 --sim --unconfined >"log-$1" 2>&1 &
    echo $! >silence
    wait
}

# Prints a row of the table.
measure() {
    local TIMEFORMAT='%U %S %R'
    "$HERE/make_class.sh" "$1" "class-$1" || return
    { time grade_class "$1"; } 2>cost &
    local peak
    peak=$(watch_memory "$(<silence)")
    wait
    if ! "$HERE/check_class.sh" "class-$1" "run-$1" >verdicts; then
        tail -n 20 "log-$1" verdicts >&2
        return 1
    fi
    awk -v n="$1" -v peak="$peak" \
        '{ printf "%8d %14.2f %8.0f %14.1f\n", n, ($1 + $2) / n, $3, peak / 1024 } END { exit NR != 1 }' cost
}

measure 13 >/dev/null || exit 1
printf '%8s %14s %8s %14s\n' students 'CPU s each' 'wall s' 'harness MiB'
for size in ${SIZES:-20 200}; do
    measure "$size" || exit 1
done
echo 'Every verdict was as expected.'
