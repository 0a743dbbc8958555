"""Times the drift check, the evidence, the views of a proposal, and `cutline status`."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from cutline.governance import impact
from cutline.governance.identity import Identity
from cutline.governance.shifts import measure_shifts
from cutline.progress import silent
from cutline.project import Project
from cutline.synthetic.people import people


@contextmanager
def timed(step):
    started = time.perf_counter()
    yield
    print(f"{step:<28}{time.perf_counter() - started:8.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="records in each release")
    size = parser.parse_args().size
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder) / "project", Identity.generate("Benchmark")) as project,
    ):
        project.governance.allow_self_approval(reason="Benchmark")
        first = project.runs.link(people(size, 0).records()).run
        with timed("propose"):
            project.signoff.propose(3, -2, reason="Benchmark")
        with timed("approve"):
            project.signoff.approve(reason="Benchmark", acknowledge=True)
        second = project.runs.link(people(size, 1).records()).run
        with timed("drift check"):
            measure_shifts(first, second, silent)
        preview = project.signoff.preview(0)
        with timed("published figures"):
            impact.published(preview, "region", "weekly_hours")
        with timed("subgroups"):
            impact.subgroups(preview, "region")
        command = [sys.executable, "-m", "cutline_app", "status", project.folder]
        subprocess.run(command, capture_output=True)
        with timed("status, as a process"):
            answer = subprocess.run(command, capture_output=True, text=True)
        print(answer.stdout.partition("\n")[0], "(a fresh sample should leave it approved)")


if __name__ == "__main__":
    main()
