"""The first link after installing and the next, each as a whole process, on 1,000 people.

python -m tests.benchmarks.first_link
"""

import os
import tempfile
from pathlib import Path

from cutline.synthetic.people import people
from tests.benchmarks.processes import CUTLINE, timed


def main():
    with tempfile.TemporaryDirectory() as scratch:
        (file,) = people(1000).write(Path(scratch))
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "kernels"))
        for name in ("first", "second"):
            done = timed(*CUTLINE, "link", file, "--project", Path(scratch, name))
            print(f"The {name} link: {done.seconds:.2f} s")


if __name__ == "__main__":
    main()
