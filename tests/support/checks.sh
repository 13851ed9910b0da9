# shellcheck shell=bash
# For a test whose checks are shell functions. The test sets WORK to a folder of its own.

# run STATUS COMMAND...: `said` and `never_said` then search its output.
run() {
    local got=0
    "${@:2}" &>"$WORK/said" || got=$?
    ((got == $1)) || fail "${*:2} exited with $got, not $1"
}

fail() {
    printf '%s\n%s\n' "$(tail -n 30 "$WORK/said")" "$1"
    exit 1
}

said() {
    grep -aqF -- "$1" "$WORK/said" || fail "missing from that: $1"
}

never_said() {
    ! grep -aqF -- "$1" "$WORK/said" || fail "must not be in that: $1"
}
