#!/usr/bin/env bash
# Compares a run with what make_class.sh expects, and prints each difference. Every student must
# have been graded exactly once, and the gradebook must hold the score that ./grade gives the result.
#
#     check_class.sh CLASS_FOLDER RUN_FOLDER
set -uo pipefail
shopt -s nullglob
CLASS=$1 RUN=$2 GRADE=$(dirname "$0")/../../grade

# "score N", and "TASK_NUMBER VERDICT" for each status and each finding.
facts() {
    local rubric
    rubric=$RUN/rubrics/$(sed -n 's/^class.rubric_digest = //p' "$1").conf
    "$GRADE" lab04 --from-records "$1" --rubric "$rubric" --format json | awk '
        { value = $2; gsub(/[",]/, "", value) }
        /^  "score":/ { print "score", value }
        /^      "status":/ { print ++task, value }
        /^          "kind":/ { print task, value }'
}

declare -A totals
while read -r id total; do
    totals[$id]=$total
done < <("$(dirname "$0")/totals.sh" "$RUN")

# differences ID VERDICT...
differences() {
    local id=$1 results=("$RUN/results/$1"/*.records) wanted=1 found='' task=0 verdict
    shift
    [[ $1 != missing ]] || wanted=0
    if ((${#results[@]} != wanted)); then
        echo "${#results[@]} results instead of $wanted"
    elif [[ $1 == missing ]]; then
        [[ ${totals[$id]-absent} == '' ]] || echo 'the gradebook has no blank cell'
    else
        found=$(facts "${results[0]}")
        for verdict; do
            grep -qx "$((++task)) $verdict" <<<"$found" ||
                echo "task $task is not $verdict but $(sed -n "s/^$task //p" <<<"$found" | xargs)"
        done
        grep -qxF "score ${totals[$id]:-blank}" <<<"$found" ||
            echo "the gradebook has '${totals[$id]:-}' for $(grep ^score <<<"$found")"
    fi
}

count=0 unexpected=0
while read -r id kind verdicts; do
    ((++count))
    # shellcheck disable=SC2086 # one word a task
    problems=$(differences "$id" $verdicts)
    [[ -n $problems ]] || continue
    ((++unexpected))
    echo "$id ($kind): ${problems//$'\n'/; }"
done <"$CLASS/expected.txt"
echo "$count students, $unexpected not as expected"
((count > 0 && unexpected == 0))
