#!/usr/bin/env bash
# Tests ./grade run. The programs are in tests/fixtures/programs. After a change to a finding's words,
# REWRITE=1 writes findings.txt and trace.txt afresh: read the difference before you keep it.
# shellcheck disable=SC2317 # the checks are called by name
set -uo pipefail
cd "$(dirname "$0")/.." || exit 2

WORK=$(mktemp -d) || exit 2
trap 'rm -rf "$WORK"' EXIT
# shellcheck source=tests/support/checks.sh
source tests/support/checks.sh

GRADE=$PWD/grade
PROGRAMS=$PWD/tests/fixtures/programs

scenes_of() {
    sed -nE 's/^(SCENE|LAUNCHED)\((\w+).*/\2/p' "$1"
}

each_scene_is_clean() {
    local scene
    cd "$PROGRAMS"
    for scene in $(scenes_of "$1"); do
        run 0 "$GRADE" run --sim "$@" -- "$scene"
        said 'no errors, no warnings'
    done
}

check_each_finding_has_its_words() {
    local scene status
    cd "$PROGRAMS"
    "$GRADE" run --sim findings.cu &>/dev/null || true # the compiler's warnings come only once
    for scene in $(scenes_of findings.cu); do
        status=0
        echo "==== $scene"
        "$GRADE" run --sim findings.cu --seed 2 -- "$scene" 2>&1 || status=$?
        echo "exit status $status"
    done >"$dir/findings.txt"
    [[ -z ${REWRITE:-} ]] || cp "$dir/findings.txt" .
    diff -u findings.txt "$dir/findings.txt"
}

check_right_programs_are_clean() {
    each_scene_is_clean runtime.cu --seeds 2
}

check_the_toolkits_libraries_are_clean() {
    each_scene_is_clean libraries.cu
}

check_a_trace_shows_each_step() {
    cd "$PROGRAMS"
    run 0 "$GRADE" run --sim runtime.cu --trace -- traced
    sed -n '/^  Block/,/^  After/p' "$SAID" >"$dir/trace.txt"
    [[ -z ${REWRITE:-} ]] || cp "$dir/trace.txt" .
    diff -u trace.txt "$dir/trace.txt"
}

check_a_program_gets_a_page() {
    cd "$PROGRAMS"
    run 1 "$GRADE" run --sim findings.cu --format html -- no_fence_for_the_reader
    said 'class=timeline' && said 'but the second has none' && said '<h2>findings.cu</h2>'
}

# ---- The command

write_project() {
    mkdir -p "$dir/my work/include" && cd "$dir/my work"
    echo '#define FACTOR 2' >include/factor.h
    cat >kernels.cu <<'END'
#include "factor.h"
__global__ void scale(int *cell) { *cell *= FACTOR * N; }
int scaled(int value)
{
    int *d_cell;
    cudaMalloc(&d_cell, 4);
    cudaMemcpy(d_cell, &value, 4, cudaMemcpyHostToDevice);
    scale<<<1, 1>>>(d_cell);
    cudaMemcpy(&value, d_cell, 4, cudaMemcpyDeviceToHost);
    return value;
}
END
    cat >main.cpp <<'END'
#include <cstdio>
#include <cstdlib>
int scaled(int value);
int main(int count, char **arguments)
{
    int value;
    if (scanf("%d", &value) != 1)
        return 9;
    printf("%d\n", scaled(value));
    return count > 1 ? atoi(arguments[1]) : 0;
}
END
}

check_a_project_gets_its_flags_arguments_and_input() {
    local call=("$GRADE" run main.cpp kernels.cu -I include -D N=10 --sim)
    write_project
    expect 'every schedule gets the input, and one is shown' [ "$(echo 3 | "${call[@]}" --seeds 3)" == 60 ]
    run 1 "${call[@]}" --format json -- 7 <<<4
    said '"exit_status": 7,' && said '"printed": "80\n"' && said '"findings": []'
    echo '#define FACTOR 5' >include/factor.h
    expect 'a changed header is compiled again' [ "$("${call[@]}" <<<3)" == 150 ]
    run 1 "$GRADE" run kernels.cu -I include -D N=10 --sim
    said 'A program needs a main()'
}

check_json_names_a_findings_file_and_severity() {
    cd "$PROGRAMS"
    run 0 "$GRADE" run --sim findings.cu --format json -- same_value
    said '"severity": "warning"' && said '"file": "findings.cu"' && said '"exit_status": 0'
}

check_a_build_of_ones_own_fails_on_a_race() {
    local nvcc host_cxx
    nvcc=$(sed -n 's/^nvcc = //p' build/toolchain.conf) host_cxx=$(sed -n 's/^host_cxx = //p' build/toolchain.conf)
    printf '%s\n' '__global__ void set(int *cell) { *cell = threadIdx.x + 1; }' \
        'int main(int count, char **) { int *d; cudaMalloc(&d, 4); set<<<1, count>>>(d); }' >"$dir/own.cu"
    local flags
    flags=$("$GRADE" run --flags)
    eval "\"$nvcc\" -ccbin \"$host_cxx\" \"$dir/own.cu\" -o \"$dir/own\" $flags"
    run 0 "$dir/own"
    run 1 "$dir/own" two
    said 'simulator: error: race on global memory' && said 'own.cu:1: thread 0'
}

check_what_is_lacking_is_named() {
    cd "$dir"
    printf '%s\n' 'extern "C" int cublasCreate_v2(void *);' 'int main() { return cublasCreate_v2(0); }' >blas.cu
    run 3 "$GRADE" run --sim blas.cu
    said 'the simulator cannot run cuBLAS'
    printf '%s\n' '__global__ void k(int *p) { *p = __reduce_add_sync(~0u, *p); }' 'int main() {}' >new.cu
    run 1 "$GRADE" run new.cu --card t4
    said 'compiles for a newer card' && said 'sm_75'
}

# A T4 takes the tuned scan's small ring, which no case of the lab reaches on the course's card.
check_the_tuned_scan_is_right_from_call_to_call() {
    run 0 "$GRADE" run --sim --card t4 -Icommon -Ilabs/05-scan "$PROGRAMS/tuned_scan.cu"
    said 'no errors, no warnings'
    expect 'all ten scans are right' test "$(grep -cx right "$SAID")" = 10
}

check_a_wrong_call_names_its_cause() {
    cd "$dir"
    # shellcheck disable=SC2016 # the name is the point
    touch a.cu input.txt '$(b).cu'
    run 2 "$GRADE" run && said 'name a file'
    run 2 "$GRADE" run missing.cu && said "there is no file 'missing.cu'"
    run 2 "$GRADE" run a.cu input.txt && said 'arguments go after --'
    run 2 "$GRADE" run ./*\).cu && said 'nvcc cannot take a path with'
    run 2 "$GRADE" run a.cu --seeds 0 && said '--seeds takes a whole number'
    run 2 "$GRADE" run a.cu --card gtx && said 'The cards are: a100, h100'
    run 2 "$GRADE" run a.cu --output a.cu && said 'will not write over'
}

run_checks "$PWD" "$@"
