# shellcheck shell=bash
# What class_test.sh and slurm_test.sh share. Both work in a folder of their own.

passed=0 failed=0

# check DESCRIPTION COMMAND...
check() {
    if "${@:2}"; then
        ((++passed))
        echo "ok    $1"
    else
        ((++failed))
        echo "FAIL  $1"
        tail -n 12 output | sed 's/^/      /'
    fi
}

# exits STATUS TEXT COMMAND...: the command has that status, and prints that text.
exits() {
    "${@:3}" >output 2>&1
    (($? == $1)) && grep -qF -- "$2" output
}

# await COMMAND...: the limit is there only so that a failing test ends.
await() {
    local tries
    for ((tries = 0; tries < 3000; tries++)); do
        "$@" && return
        sleep 0.1
    done
    return 1
}

# results FOLDER: how many the run holds.
results() {
    find "$1" -path '*/results/*' -name '*.records' | wc -l
}

has_results() {
    (($(results "$1") >= $2))
}

summarise() {
    echo "$passed passed, $failed failed"
    ((failed == 0))
}
