#!/usr/bin/env bash
# Makes up a class for lab 04, by editing the reference in a dozen ways.
#
#     make_class.sh COUNT FOLDER [--distinct]
#
# FOLDER gets submissions/, a rubric.conf with a short time limit and no speed, and expected.txt,
# with a line for each student: the id, the kind of work, and the verdict of each task. With
# --distinct no two files are the same, so that the compile cache helps nobody.
set -euo pipefail

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ || -z ${2:-} || ! ${3:-} =~ ^(--distinct)?$ || -e $2/submissions ]]; then
    echo "usage: $0 COUNT NEW_FOLDER [--distinct]" >&2
    exit 2
fi
LAB=$(dirname "$0")/../../labs/04-reduce

# kind | a verdict is a status, or the kind of finding that fails the task | the edit
readonly KINDS=(
    'right|passed passed passed passed|1i // Mine.'
    'backwards|passed passed wrong_result passed|s/then(partial\[left\], partial\[left + run\])/then(partial[left + run], partial[left])/'
    'uncompilable|compile compile compile compile|s/int t = threadIdx.x;/int t = thread_index;/'
    'crashing|crash passed passed passed|s/^    reduce_in_passes(sum_tree_kernel/    if (n > 100) abort();\n&/'
    'hanging|passed timeout passed passed|s/^    sum_shuffle_kernel<<</    for (volatile int spin = 1; spin;) {}\n&/'
    'missing|missing|'
    'wide_blocks|passed passed passed passed|s/BLOCK_THREADS = 256/BLOCK_THREADS = 512/'
    'racy|race passed passed passed|/__syncthreads(); .. or partial\[t + half\]/d'
    'tail_dropped|passed passed passed wrong_result|s/if (thread < n % 4)/if (thread + 1 < n % 4)/'
    'small_tree|passed passed passed passed|s/TREE_THREADS = 1024/TREE_THREADS = 512/'
    'untouched|not_attempted not_attempted not_attempted not_attempted|'
    'not_cleared|passed wrong_result passed passed|/cudaMemsetAsync(d_sum/d'
    'narrow_blocks|passed passed passed passed|s/BLOCK_THREADS = 256/BLOCK_THREADS = 128/'
)

mkdir -p "$2/submissions"
sed -e 's/^speed = .*/speed = off/' -e 's/^time_limit = .*/time_limit = 2/' "$LAB/rubric.conf" >"$2/rubric.conf"
for ((i = 0; i < $1; i++)); do
    IFS='|' read -r kind verdicts edit <<<"${KINDS[i % ${#KINDS[@]}]}"
    printf -v id 'student%04d' $((i + 1))
    echo "$id $kind $verdicts"
    mkdir "$2/submissions/$id"
    file=$2/submissions/$id/reduce.cu
    case $kind in
    missing)
        echo 'I ran out of time.' >"$2/submissions/$id/sorry.txt"
        continue
        ;;
    untouched) cp "$LAB/reduce.cu" "$file" ;;
    *) sed -e "$edit" "$LAB/reference.cu" >"$file" ;;
    esac
    if cmp -s "$file" "$LAB/reference.cu"; then
        echo "$0: the edit '$kind' no longer fits the reference" >&2
        exit 1
    fi
    [[ -z ${3:-} ]] || echo "// $id" >>"$file"
done >"$2/expected.txt"
