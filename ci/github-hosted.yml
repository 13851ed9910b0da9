# Grades each push in the simulator, on GitHub's runner. Copy it to .github/workflows/grade.yml.
# The variable WARPLAB_URL is the address of the course's package; docs/ci.md says more.
name: grade

"on": [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    timeout-minutes: 30
    env:
      LAB: ${{ vars.WARPLAB_LAB || 'all' }}
      WARPLAB_URL: ${{ vars.WARPLAB_URL }}
    steps:
      - name: Install curl
        run: apt-get update -qq && apt-get install -y -qq curl ca-certificates
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Grade with the course's own grader
        shell: bash
        run: |
          course=$(mktemp -d)
          curl -fsSL "${WARPLAB_URL:?is not set}" | tar -xz -C "$course" --strip-components=1
          "$course/ci/prepare.sh" sim
          "$course/grade" "$LAB" --submission . --sim --format github
