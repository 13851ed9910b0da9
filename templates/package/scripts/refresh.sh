#!/usr/bin/env bash
# Notices that a package has been unpacked over an earlier one. Make cannot: tar gives each file the
# time at which it was packed, and removes nothing.
set -euo pipefail
shopt -s nullglob globstar

! cmp -s scripts/manifest build/manifest || exit 0

# A source that the grader no longer has would still be compiled into it.
mapfile -t labs < <(sed -n 's|.*  \./\(labs/.*\)/grader\.c$|\1/grader|p' scripts/manifest)
for folder in grader "${labs[@]}"; do
    for source in "$folder"/**/*.c; do
        grep -qF "  ./$source" scripts/manifest || mv -- "$source" "$source.old"
    done
done

# Every object depends on build/flags.
mkdir -p build
: >build/flags
cp scripts/manifest build/manifest
