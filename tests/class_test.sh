#!/usr/bin/env bash
# Tests ./grade class with no GPU: the run folder and the scheduling on the toy lab and fake cards,
# and then a made-up class of lab 04, confined, in the simulator.
# shellcheck disable=SC2317 # the checks are called by name
set -uo pipefail
REPOSITORY=$(cd "$(dirname "$0")/.." && pwd) || exit 2
# shellcheck source=tests/class/checks.sh
source "$REPOSITORY/tests/class/checks.sh"
WORK=$(mktemp -d) && cd "$WORK" || exit 2
trap 'rm -rf "$WORK"' EXIT
export WARPLAB_CACHE=${WARPLAB_CACHE:-$REPOSITORY/build/cache} SCENE=$WORK/scene FAKE_CARDS=2
unset CUDA_VISIBLE_DEVICES
COURSE="$WORK/my course" LAB="$WORK/my course/labs/09-toy"

make_course() {
    mkdir -p "$COURSE"/{build/bin,labs} "$SCENE"
    cp -R "$REPOSITORY/tests/fixtures/labs/09-toy" "$LAB"
    cp "$REPOSITORY"/build/bin/{class,keeper,worker} "$COURSE/build/bin"
    cp "$REPOSITORY/grade" "$COURSE/real-grade"
    cp "$REPOSITORY/tests/class/watched_grade.sh" "$COURSE/grade"
    ln -s "$REPOSITORY"/{common,grader} "$COURSE"
    ln -s "$REPOSITORY/build/lib" "$COURSE/build"
    {
        grep -v '^cudart ' "$REPOSITORY/build/toolchain.conf"
        echo "cudart = $REPOSITORY/build/tests/fake_cudart.so"
    } >"$COURSE/build/toolchain.conf"
}

# submit FOLDER/ID [FIRST LINE]
submit() {
    mkdir -p "$1"
    { echo "${2:-}" && cat "$REPOSITORY/tests/class/toy.cu"; } >"$1/toy.cu"
}

# Each run starts a fresh log of calls.
class() {
    : >"$SCENE/calls"
    "$COURSE/grade" class lab09 "$@"
}

# graded ID...: the last run began to grade these, each once, and nobody else.
graded() {
    [[ $(grep -v ' --prepared ' "$SCENE/calls" | cut -d' ' -f1 | sort | xargs) == "$*" ]]
}

# regrades 'ID...' STATUS ARGUMENT...
regrades() {
    exits "$2" 'Wrote gradebook.csv' class "${@:3}" && graded "$1"
}

total_is() {
    "$REPOSITORY/tests/class/totals.sh" "$1" | grep -qxF "$2 $3"
}

called() {
    grep -qE -- "$1" "$SCENE/calls"
}

not() {
    ! "$@"
}

test_cards() {
    submit all/ann && submit all/bob && submit all/cat '#define OFF_BY 1'
    submit all/dan '#define RACY_THREADS 2' && submit all/eve '#error unfinished'
    # Bob keeps one card until everyone else is done, which takes the other.
    touch "$SCENE/hold-bob"
    { await has_results run 4 && rm "$SCENE/hold-bob"; } 2>/dev/null &
    check 'everyone is graded, twins too' regrades 'ann bob cat dan eve' 0 all --output run --seed 7
    wait
    check 'progress is shown' grep -q '^\[5/5\] bob  40/40' output
    check 'right work has full marks, with speed' total_is run ann 40
    check "the card's verdict counts" total_is run cat 30
    check 'so does the race check, done before it' total_is run dan 37
    check 'a file that does not compile has no points' total_is run eve 0
    check 'and never has a card' not called '^eve card=[0-9]'
    check 'preparing sees no card' not called 'card=[0-9].* --prepare$'
    check 'the first card is used' called 'card=0'
    check 'and the second' called 'card=1'
    check 'all are confined, away from the run and the submissions' \
        not grep -vF -- "--confine --hide $WORK/run --hide $WORK/all" "$SCENE/calls"
    local line
    for line in 'seed = 7' 'device_name = Fake Card' 'version = ' 'toolkit = ' 'class.card = ' \
        "digest = $(sha256sum <all/ann/toy.cu | cut -c1-64)" 'task.second.timing1.submission_us = ' \
        "class.rubric_digest = $(sha256sum <"$LAB/rubric.conf" | cut -c1-64)"; do
        check "a result keeps ${line%% *}" grep -q "^$line" run/results/ann/0001.records
    done

    submit two/ann && submit two/bob
    CUDA_VISIBLE_DEVICES=1 class two --output given --jobs 2 --unconfined >output 2>&1
    check 'the card that is given is used' total_is given bob 40
    check 'and no other' not called 'card=0'
    check '--unconfined does not confine' not called ' --confine '
    check 'no card has two gradings at a time' test ! -e "$SCENE/clashes"
}

test_changes() {
    check 'a second run grades nobody' regrades '' 0 all --output run
    check 'nor does one without the card' regrades '' 0 all --output run --sim
    cp run/results/ann/0001.records before
    check '--only grades one' regrades ann 0 all --output run --only ann
    check 'and keeps both results' cmp -s before run/results/ann/0001.records
    check 'with one seed' grep -qx 'seed = 7' run/results/ann/0002.records
    submit all/cat
    check 'changed code is graded again' regrades cat 0 all --output run
    check 'and counts' total_is run cat 40
    { sed 's/first.awkward = 4/first.awkward = 14/' "$LAB/rubric.conf" &&
        echo 'second.full_speedup = 17'; } >strict.conf
    check 'new points and thresholds run nothing' regrades '' 0 all --output run --rubric strict.conf
    check 'and change the grades' total_is run ann 40
    check 'of everyone' total_is run dan 37
    sed -i 's/= 17/= 15/' strict.conf
    class all --output run >output 2>&1
    check 'the rubric is remembered' total_is run ann 50
    class all --output run --rubric '' >output 2>&1
    check 'until it is forgotten' total_is run ann 40
    truncate -s 200 run/results/bob/0001.records
    check 'a damaged result is made again' regrades bob 0 all --output run

    { cat "$LAB/rubric.conf" && echo 'time_limit = 20'; } >patient.conf
    check 'a new time limit regrades' regrades 'ann bob' 0 two --output given --rubric patient.conf
    echo '// A new skeleton.' >>"$LAB/toy.cu"
    check 'a new skeleton does not' regrades '' 0 two --output given
    echo '// A new case.' >>"$LAB/grader.c"
    check 'a new grader does' regrades 'ann bob' 0 two --output given
}

test_faults() {
    touch "$SCENE/break-bob"
    check 'a grading that dies is exit 3' regrades 'ann bob' 3 two --output faulty
    check 'with its cause for review' grep -q 'bob.*ended by a signal' output
    check 'and a blank cell' total_is faulty bob ''
    rm "$SCENE/break-bob"
    check 'the next run takes it up' regrades bob 0 two --output faulty
    FAKE_BUSY=1 check 'a busy card is exit 3' regrades ann 3 two --output faulty --only ann
    check 'and is tried again' regrades ann 0 two --output faulty
    check 'with no card, speed is unchecked' regrades 'ann bob' 3 two --output later --sim
    check 'which the simulator cannot mend' regrades '' 3 two --output later --sim
    check 'but a card can' regrades 'ann bob' 0 two --output later
    FAKE_CARDS=0 check '--gpu needs a card' exits 3 'sees no card' class two --output none --gpu
    touch "$SCENE/no-confinement"
    check 'no confinement is refused' exits 3 'no confinement in this' class two --output none
    check 'before any code runs' graded
    rm "$SCENE/no-confinement"
}

test_kill() {
    submit three/ann && submit three/bob && submit three/cat
    touch "$SCENE/hold-bob"
    TMPDIR=$WORK CUDA_VISIBLE_DEVICES=0 "$COURSE/grade" class lab09 three --output killed \
        --jobs 1 >/dev/null 2>&1 &
    local pid=$!
    await has_results killed 1 2>/dev/null && await not flock -n "$SCENE/card-0" true
    check 'a second run on a folder is refused' exits 2 'is at work' class three --output killed
    kill -KILL "$pid"
    wait "$pid" 2>/dev/null
    check 'a killed run lets go of the card' await flock -n "$SCENE/card-0" true
    rm "$SCENE/hold-bob"
    check 'and resumes with those who are left' regrades 'bob cat' 0 three --output killed
    check 'so that each has one result' test "$(results killed)" = 3
    check 'with the one seed' test "$(grep -h '^seed =' killed/{run.conf,results/*/*} | sort -u | wc -l)" = 1
    check 'and no job is left' test -z "$(ls killed/jobs)"
}

test_refusals() {
    check 'no output' exits 2 'a folder for the results' class all
    check 'an unknown flag' exits 2 "no flag '--fast'" class all --output run --fast
    check 'a bad count' exits 2 '--jobs takes' class all --output run --jobs 0
    check 'both devices' exits 2 'together' class all --output run --sim --gpu
    check 'options for no sbatch' exits 2 'needs --slurm' class all --output run -- -p gpu
    check 'no such submissions' exits 2 'cannot read nowhere' class nowhere --output run
    check 'no such student' exits 2 "the id 'zed'" class all --output run --only zed
    check 'another seed' exits 2 'has the seed 7' class all --output run --seed 8
    check 'output among the submissions' exits 2 'outside the submissions' class all --output all/run
    check 'which leaves nothing there' test ! -e all/run
    mkdir -p mine/jobs/thesis
    check "someone else's folder" exits 2 'no run.conf' class all --output mine
    sed -i 's/^lab = .*/lab = 04-reduce/' run/run.conf
    check "another lab's run" exits 2 'a run of 04-reduce' class all --output run
    sed -i 's/^format = 1/format = 2/' run/run.conf
    check 'a later format' exits 2 'has format 2' class all --output run
    local card=(lab09 --file all/ann/toy.cu --card '75 2048 Fake Card')
    check "records prepared for another seed" exits 2 'prepared for another' \
        "$COURSE/real-grade" "${card[@]}" --seed 8 --prepared before
    check 'a card that is no card' exits 2 '--card takes' "$COURSE/real-grade" lab09 --card H100
}

test_made_up_class() {
    "$REPOSITORY/tests/class/make_class.sh" 6 made
    check 'a made-up class of lab 04 is graded' exits 3 'For review, with no grade: 1' \
        "$REPOSITORY/grade" class lab04 made/submissions --output real --rubric made/rubric.conf --sim
    check 'with every verdict as expected' exits 0 '6 students, 0 not' \
        "$REPOSITORY/tests/class/check_class.sh" made real
}

make_course
test_cards
test_changes
test_faults
test_kill
test_refusals
test_made_up_class
summarise
