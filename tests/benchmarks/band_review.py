"""How far reviewing the approved band moves the result, in the per cent that the policy limits.

python -m tests.benchmarks.band_review FOLDER [NAME ...]

Simulated reviewers answer the whole band rightly, or call all of it a match. The approval rests on
the model alone, whose expectations are the least reliable.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.review.queues import borderline
from cutline.thresholds import Thresholds
from tests.benchmarks.accuracy import find_jobs

HALF_WIDTHS = (2, 5, 10)


def moves(project, truth, half_width):
    run = project.runs.current
    thresholds = Thresholds.of(run.suggested + half_width, run.suggested - half_width)
    project.signoff.propose(thresholds, reason="Benchmark")
    project.signoff.approve(reason="Benchmark", acknowledge=True)
    band = borderline(run, thresholds)
    right = truth[band.left] == truth[band.right]
    for is_match in (right, np.ones_like(right)) if len(band) else ():
        verdicts = np.where(is_match, "match", "non-match").tolist()
        event = project.review.decide(run, band.left, band.right, verdicts, how="bulk")
        yield project.governance.watch.measure().moves["change"]
        project.review.undo(event.sequence)


def main(folder, *names):
    jobs = find_jobs(Path(folder))
    print(f"{'right / all matches':<20}" + "".join(f"{f'±{w} bits':>20}" for w in HALF_WIDTHS))
    for name in names or jobs:
        job = jobs[name]()
        with (
            tempfile.TemporaryDirectory() as scratch,
            Project.create(Path(scratch) / name, Identity.generate("Alone")) as project,
        ):
            project.governance.allow_self_approval(reason="Benchmark")
            project.runs.link(job.records, one_to_one=job.one_to_one)
            cells = (
                " / ".join(f"{move:.1f}" for move in moves(project, job.truth, width))
                for width in HALF_WIDTHS
            )
            print(f"{name:<20}" + "".join(f"{cell:>20}" for cell in cells), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
