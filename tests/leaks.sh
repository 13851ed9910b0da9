#!/usr/bin/env bash
# Searches FOLDER, a student's copy of this course, for what only instructors may have.
# Exit status: 0 nothing found, 1 a leak, 2 wrong call.
set -euo pipefail
shopt -s nullglob globstar
export LC_ALL=C

if [[ $# != 1 || ! -d $1 ]]; then
    echo "usage: $0 FOLDER" >&2
    exit 2
fi
copy=$(realpath -- "$1")
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Lines are compared without their spaces. A short one, or two that match, can be anyone's CUDA.
readonly SHORTEST=28 ENOUGH_CODE=3

# A page's highlighting, and its breaking of paragraphs, must not hide a line.
squeezed() {
    if [[ $1 == *.html ]]; then
        tr -d '\n' <"$1" | sed 's/<[^>]*>//g; s/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g; s/&amp;/\&/g'
    else
        cat -- "$1"
    fi | tr -d ' \t\n\0`*'
}

lines_of() {
    cat -- "$@" | tr -d ' \t`*' | awk -v least=$SHORTEST 'length >= least' | sort -u
}

secrets=(labs/*/{reference,baseline}.cu solutions/**/*.{cu,h,md})
headers=(labs/*/*.h)
skeletons=()
for file in "${headers[@]}"; do
    [[ ! -f ${file%.h}.cu ]] || skeletons+=("${file%.h}.cu")
done

# What a skeleton or header gives is no secret, nor is a command that a question asks for.
lines_of "${skeletons[@]}" "${headers[@]}" >"$scratch/given"
for file in "${secrets[@]}"; do
    lines_of "$file" | comm -23 - "$scratch/given" | awk -v file="$file" \
        '!/^\.\/grade/ { print $0 "\t" file }'
done >"$scratch/owners"
cut -f1 "$scratch/owners" | sort -u >"$scratch/lines"

find_quotations() {
    local file
    while IFS= read -r -d '' file; do
        printf '\n\t%s\n' "$file"
        squeezed "$file"
    done < <(find "$copy" -type f -print0) |
        grep -aoF -f "$scratch/lines" -f <(find "$copy" -type f -printf '\t%p\n') |
        awk -F'\t' -v enough=$ENOUGH_CODE '
            NR == FNR { owners[$1] = owners[$1] " " $2; next }
            $1 == "" { file = $2; next }
            !seen[file, $0]++ {
                for (i = split(owners[$0], names, " "); i > 0; i--)
                    if (++count[file, names[i]] == (names[i] ~ /\.md$/ ? 1 : enough))
                        print file " quotes " names[i] ": " $0
            }' "$scratch/owners" -
}

find_line_information() {
    local library
    for library in "$copy"/labs/**/*.so; do
        if grep -aqE '^[[:space:]]*\.(loc|file)[[:space:]]|\.debug_(line|info)' "$library"; then
            echo "$library has line information"
        fi
        if [[ $(readelf -d "$library") =~ R(UN)?PATH ]]; then
            echo "$library names a folder of the machine that built it"
        fi
    done
}

{
    find "$copy" -regextype posix-extended -regex \
        '.*/((reference|baseline|tuned|peer)\.cu|notes\.md|solutions|templates|\.git|[^/]*-instructor)' \
        -printf '%p is for instructors\n'
    find_quotations
    find_line_information
} >"$scratch/found"
cat "$scratch/found"
[[ ! -s $scratch/found ]]
