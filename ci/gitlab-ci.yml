# Grades each push in the simulator, with a test report. Keep it in a project of the course's, and
# name it as each student's "CI/CD configuration file". The variable WARPLAB_URL is the address of
# the course's package; docs/ci.md says more.
grade:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  timeout: 30 minutes
  before_script:
    # A report that came with the repository must never be uploaded, whatever fails later.
    - rm -rf warplab.xml
    - apt-get update -qq && apt-get install -y -qq curl ca-certificates
  script:
    - |
      # The runner's checkout is writable by all, and so would be by the submission.
      chmod -R go-w .
      course=$(mktemp -d)
      curl -fsSL "${WARPLAB_URL:?is not set}" | tar -xz -C "$course" --strip-components=1
      "$course/ci/prepare.sh" sim
      "$course/grade" "${WARPLAB_LAB:-all}" --submission . --sim \
        --format junit --output warplab.xml
  artifacts:
    when: always
    reports:
      junit: warplab.xml
