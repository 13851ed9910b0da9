#!/usr/bin/env bash
# Prints "ID TOTAL" for each row of a run's gradebook, in which no cell may hold a comma before them.
#
#     totals.sh RUN_FOLDER
tr -d '\r"' <"$1/gradebook.csv" | awk -F, '
    NR == 1 { for (i = 1; i <= NF; i++) { name = tolower($i); gsub(/[^a-z_]/, "", name); at[name] = i } }
    NR > 1 { print $at["id"], $at["total"] }'
