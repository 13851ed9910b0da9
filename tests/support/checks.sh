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

# A check ends with this status if it lacks a tool.
SKIPPED=77

# run_checks FOLDER CHECK...: each runs in FOLDER, in a subshell that stops at its first command
# that fails. Prints the closing line, and returns whether all passed.
run_checks() {
    local check passed=0 failed=0 skipped=0
    for check in "${@:2}"; do
        # Not in an `if`, where the shell would ignore set -e.
        (
            set -e
            cd "$1"
            "$check"
        ) </dev/null >"$WORK/why" 2>&1
        case $? in
        0) passed=$((passed + 1)) && echo "pass  $check" ;;
        "$SKIPPED") skipped=$((skipped + 1)) && echo "skip  $check: its tool could not be installed" ;;
        *) failed=$((failed + 1)) && echo "FAIL  $check" && sed 's/^/      /' "$WORK/why" ;;
        esac
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
