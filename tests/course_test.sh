#!/usr/bin/env bash
# Proves the course with the real grader: skeletons fall short, solutions earn full marks, baselines
# are right but slow, right/ files pass, and each wrong/ file gets the finding that it states:
#
#     // expect: TASK KIND CONCEPT     CONCEPT may list several, as in a|b
#     // needs: race-check             only the race check is sure to expose it; optional
#     // needs: gpu                    it takes a size beyond the simulator's reach; optional
#
# SEEDS lists the seeds to grade each file with; without it, each gets one fresh seed. JOBS is the
# number of untimed gradings at a time. PART=sample takes each skeleton, each reference and one
# wrong/ file a lab, and PART=rest takes all the others.
# Exit status: 0 all passed, 1 a failure, 2 wrong call, 3 no GPU.
# shellcheck disable=SC2317 # the checks are called by name
set -uo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.." || exit 2

MODE=${1:-}
JOBS=${JOBS:-$(nproc)}
PART=${PART:-all}
if [[ $MODE != --gpu && $MODE != --sim || ! $JOBS =~ ^[1-9][0-9]*$ || ! $PART =~ ^(all|sample|rest)$ ]]; then
    echo "usage: [SEEDS='N...'] [JOBS=N] [PART=sample|rest] $0 --gpu|--sim [LAB...]" >&2
    exit 2
fi
shift

WORK=$(mktemp -d) || exit 2
trap 'rm -rf "$WORK"' EXIT
export WARPLAB_STATE=$WORK/state
started=0

# ---- Reading a report

# Turns the grader's JSON, which has one field a line, into lines that grep can match whole:
#     lab NAME    score N    max_score N    task TASK STATUS    finding TASK KIND CONCEPT
#     unchecked_score N    race_checked TASK true    speed TASK status STATUS    speed TASK score N
facts() {
    awk '
        {
            key = $1; gsub(/[":]/, "", key)
            value = $2; gsub(/[",]/, "", value)
        }
        /[[{]$/ { outer[++depth] = path; if (value != "") path = path "/" key; next }
        /^ *[]}],?$/ { path = outer[depth--]; next }
        path == "" && key ~ /^(lab|score|max_score|unchecked_score)$/ { print key, value }
        path == "/tasks" && key == "name" { task = value }
        path == "/tasks" && key == "status" { print "task", task, value }
        path == "/tasks" && key == "race_checked" { print "race_checked", task, value }
        path == "/tasks/speed" && key ~ /^(status|score)$/ { print "speed", task, key, value }
        path == "/tasks/findings" && key == "kind" { kind = value }
        path == "/tasks/findings" && key == "concept" { print "finding", task, kind, value }
    '
}

# grade STATUS LAB OPTION...: grades into the running check's folder, $dir, and requires an exit
# status that matches the pattern STATUS.
grade() {
    local wanted=$1 status
    shift
    ./grade "$@" "$MODE" ${seed:+--seed "$seed"} --format json >"$dir/json" 2>"$dir/stderr"
    status=$?
    facts <"$dir/json" >"$dir/facts"
    [[ $status =~ ^$wanted$ ]] || fail "exit status $status, expected $wanted"
}

fail() {
    echo "$1"
    return 1
}

# require PATTERN: one of the last grading's facts matches.
require() {
    grep -Eqx -- "$1" "$dir/facts" || fail "the report lacks: $1"
}

fact() {
    sed -n "s/^$1 //p" "$dir/facts"
}

defined_tasks() {
    fact task | awk '$2 != "not_attempted" { print $1 }'
}

# stated KEY FILE...: what follows "// KEY:" in files of wrong/.
stated() {
    sed -n "s|^// $1: *||p" "${@:2}" </dev/null
}

# ---- The checks. Each returns non-zero after printing why.

falls_short() {
    grade 1 "$1" && require 'lab .+' && require 'task .+' || return
    ! grep -q '^finding [^ ]* compile ' "$dir/facts" || fail "it does not compile"
}

# A file may leave tasks out, and then the grader exits with 1.
passes_what_it_defines() {
    local task
    grade '[01]' "$@" && require 'task [^ ]+ passed' || return
    for task in $(defined_tasks); do
        require "task $task passed" && require "race_checked $task true" || return
    done
}

# In the simulator, the speed points are neither earned nor lost.
earns_full_marks() {
    local open=0
    passes_what_it_defines "$@" && require 'max_score [1-9].*' || return
    [[ $MODE == --gpu ]] || open=$(fact unchecked_score)
    awk "BEGIN { exit !($(fact score) + $open == $(fact max_score)) }" ||
        fail "scored $(fact score) of $(fact max_score)"
}

is_right_but_slow() {
    local task
    passes_what_it_defines "$@" || return
    [[ $MODE == --gpu ]] || return 0
    for task in $(defined_tasks); do
        require "speed $task status failed" && require "speed $task score 0(\.0+)?" || return
    done
}

gets_its_finding() {
    local lab=$1 file=$2 task kind concept
    read -r task kind concept < <(stated expect "$file")
    [[ -n $concept ]] || fail "it has no line '// expect: TASK KIND CONCEPT'" || return
    grade 1 "$lab" --file "$file" --task "$task" --no-speed &&
        require "task $task failed" && require "finding $task $kind ($concept)"
}

has_wrong_file() {
    local lab=$1 task=$2
    grep -q "^$task " < <(stated expect "solutions/$lab/wrong/"*.cu) ||
        fail "no file in solutions/$lab/wrong/ expects a finding in $task"
}

# ---- Running checks. Each has a folder, and only a pass or a skip leaves a verdict in it, so a
# check that dies counts as failed.

next_check() {
    dir=$WORK/$((++started))
    mkdir "$dir" && touch "$dir"/{json,stderr,facts}
}

on_each_seed() {
    local seed
    for seed in ${SEEDS:-''}; do
        "$@" || return
    done
}

# run TITLE CHECK ARGUMENT...
run() {
    if on_each_seed "${@:2}" >"$dir/why"; then
        touch "$dir/passed"
        echo "pass  $1"
        return
    fi
    # Gathered first and printed at once, so that parallel failures do not interleave.
    local details
    details=$({
        cat "$dir/why"
        grep -E '^(task|finding|speed) ' "$dir/facts"
        grep -E '^ *"(seed|message)":' "$dir/json"
        tail -n 20 "$dir/stderr"
    } | sed 's/^ */      /')
    printf 'FAIL  %s\n%s\n' "$1" "$details"
}

# For timed gradings, which another process on the card would disturb.
check_alone() {
    wait
    next_check
    run "$@"
}

check_in_parallel() {
    while (($(jobs -pr | wc -l) >= JOBS)); do
        wait -n
    done
    next_check
    run "$@" &
}

skip() {
    next_check
    touch "$dir/skipped"
    echo "skip  $1"
}

# A grading is only timed on a GPU.
check_timed() {
    if [[ $MODE == --gpu ]]; then check_alone "$@"; else check_in_parallel "$@"; fi
}

check_wrong_file() {
    local lab=$1 file=$2
    if [[ $MODE != --gpu && $(stated needs "$file") == gpu ]]; then
        skip "$file needs a GPU"
    else
        check_in_parallel "$file" gets_its_finding "$lab" "$file"
    fi
}

# check_sample LAB WRONG_FILE
check_sample() {
    check_in_parallel "$1 skeleton falls short" falls_short "$1"
    check_timed "$1 reference earns full marks" earns_full_marks "$1" --reference
    [[ -z $2 ]] || check_wrong_file "$1" "$2"
}

# check_rest LAB WRONG_FILE
check_rest() {
    local lab=$1 task file baseline=labs/$1/baseline.cu
    if [[ -f solutions/$lab/tuned.cu ]]; then
        check_timed "$lab tuned earns full marks" earns_full_marks "$lab" --tuned
    fi
    if [[ -f $baseline && -n $(stated expect "$baseline") ]]; then
        check_in_parallel "$lab baseline breaks a rule" gets_its_finding "$lab" "$baseline"
    elif [[ -f $baseline ]]; then
        check_timed "$lab baseline is right but slow" is_right_but_slow "$lab" --file "$baseline"
    fi
    for task in $(described "$lab" tasks); do
        check_in_parallel "$lab $task has a wrong/ file" has_wrong_file "$lab" "$task"
    done
    for file in "solutions/$lab/right/"*.cu; do
        check_in_parallel "$file" passes_what_it_defines "$lab" --file "$file" --no-speed
    done
    for file in "solutions/$lab/wrong/"*.cu; do
        [[ $file == "$2" ]] || check_wrong_file "$lab" "$file"
    done
}

described() {
    ./grade "$1" --describe | sed -n "s/^$2 = //p"
}

check_lab() {
    local lab sampled
    lab=$(described "$1" lab)
    [[ -n $lab ]] || fail "FAIL  ./grade $1 --describe" || exit
    sampled=$(grep -lx '// needs: race-check' "solutions/$lab/wrong/"*.cu </dev/null | head -n 1)
    [[ $PART == rest ]] || check_sample "$lab" "$sampled"
    [[ $PART == sample ]] || check_rest "$lab" "$sampled"
}

require_gpu() {
    ./grade device
    case $? in
    0) ;;
    3)
        echo "The course test was skipped: it needs a GPU."
        exit 3
        ;;
    *) fail "FAIL  ./grade device" || exit ;;
    esac
}

main() {
    local labs=("$@") lab passed skipped failed
    if (($# == 0)); then
        labs=(labs/*/)
        labs=("${labs[@]#labs/}")
    fi
    ((${#labs[@]} > 0)) || fail "FAIL  labs/ holds no lab" || exit

    if [[ $MODE == --gpu ]]; then
        require_gpu
        # Compiling beside a timed grading would disturb it.
        ./grade build all --solutions || fail "FAIL  ./grade build all --solutions" || exit
    fi
    for lab in "${labs[@]}"; do
        check_lab "${lab%/}"
    done
    wait

    passed=("$WORK"/*/passed)
    skipped=("$WORK"/*/skipped)
    failed=$((started - ${#passed[@]} - ${#skipped[@]}))
    echo "${#passed[@]} passed, $failed failed, ${#skipped[@]} skipped"
    ((failed == 0))
}

main "$@"
