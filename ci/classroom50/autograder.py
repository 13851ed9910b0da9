"""Classroom 50's entry point, which must be Python. The work is done by ci/classroom50/run.sh.

Put it in CLASSROOM/autograders/ASSIGNMENT/, beside the course's warplab.tar.gz.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

LAB = os.environ.get("ASSIGNMENT", "")  # or "lab04", if the assignment's slug names no lab
DEVICE = "sim"  # or "gpu", on a runner of your own


def main() -> int:
    package = Path(__file__).with_name("warplab.tar.gz")
    with tempfile.TemporaryDirectory() as course:
        subprocess.run(["tar", "-xzf", package, "-C", course], check=True)
        return subprocess.call([f"{course}/warplab/ci/classroom50/run.sh", LAB, DEVICE])


if __name__ == "__main__":
    sys.exit(main())
