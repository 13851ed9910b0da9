#!/usr/bin/env bash
# run.sh LAB sim|gpu: grades the checkout that it is run in, for Classroom 50. Exit status 0 means
# that result.json has a score, however low; any other is an error of the platform's kind.
set -euo pipefail
course=$(realpath -- "$(dirname "$0")/../..")
lab=${1:?names no lab} device=${2:?must be sim or gpu}

# The platform would publish these if they came with the repository, and they may be links.
rm -rf result.json release-body.md
"$course/ci/prepare.sh" "$device"
status=0
"$course/grade" "$lab" --submission . "--$device" --format classroom50 --output result.json \
    --format github || status=$?
if ((status > 1)); then
    rm -f result.json
    exit "$status"
fi
