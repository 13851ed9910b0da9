# Grades each push, with speed, on your own GPU. Copy it to .github/workflows/grade.yml.
# Whoever can push can run any command on the runner: read docs/ci.md first.
# The variable WARPLAB_URL is the address of the course's package.
name: grade

"on": [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  grade:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 30
    env:
      LAB: ${{ vars.WARPLAB_LAB || 'all' }}
      WARPLAB_URL: ${{ vars.WARPLAB_URL }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Grade with the course's own grader
        shell: bash
        run: |
          course=$(mktemp -d -p "$RUNNER_TEMP")
          curl -fsSL "${WARPLAB_URL:?is not set}" | tar -xz -C "$course" --strip-components=1
          "$course/ci/prepare.sh" gpu
          "$course/grade" "$LAB" --submission . --gpu --format github
