#!/usr/bin/env bash
# `make demo` in the student's package, which has no solution to show: grades the first lab.
set -euo pipefail
cd "$(dirname "$0")/.."

labs=(labs/*/grader.c)
lab=${labs[0]#labs/}
lab=lab${lab%%-*}
./grade start "$lab"
printf '\n$ ./grade %s\n' "$lab"
# Status 1 says that the work falls short, as a skeleton does.
./grade "$lab" || (($? == 1))
