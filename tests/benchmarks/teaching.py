"""Pairwise F1 against the number of answers, with a simulated reviewer.

python -m tests.benchmarks.teaching [FOLDER ...] [--only NAME ...] [--seeds N] [--slips SHARE]
                                    [--rounds N ...] [--size N]

Folders and names are as for `accuracy`. Each round is teach, answer and learn. F1 is that of the
entities at the suggested threshold with the verdicts applied, as a mean over the seeds. The last
columns give the worst fall below the unsupervised model, the last model's F1 with no verdict
applied, and the seconds of the slowest refit.
"""

import argparse
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from cutline.project import Project
from cutline.spec.draft import draft_spec
from cutline.synthetic.cases import CASES
from tests.benchmarks.accuracy import find_jobs, generated_job
from tests.support.teaching import answer, f1_of


def teach(job, seed, rounds, slips, folder):
    """F1 before and after each round, then unaided, then the slowest refit."""
    spec = draft_spec(job.records, one_to_one=job.one_to_one).model_copy(update={"seed": seed})
    with Project.create(folder) as project:
        project.runs.link(job.records, spec=spec)
        figures, slowest, rng = [f1_of(project, job.truth)], 0.0, np.random.default_rng(seed)
        for size in rounds:
            project.teaching.ask(size)
            answer(project, job.truth, slips, rng)
            started = time.perf_counter()
            project.teaching.doubted()
            slowest = max(slowest, time.perf_counter() - started)
            project.teaching.learn("Benchmark")
            figures.append(f1_of(project, job.truth))
        return [*figures, f1_of(project, job.truth, decisions=False), slowest]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--only", nargs="*")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--slips", type=float, default=0.0)
    parser.add_argument("--rounds", type=int, nargs="*", default=[50] * 4)
    parser.add_argument("--size", type=int, default=20_000, help="records in a generated case")
    options = parser.parse_args()
    found = {name: job for folder in options.folders for name, job in find_jobs(folder).items()}
    generated = {name: partial(generated_job, name, options.size, 1) for name in CASES}
    heads = [0, *np.cumsum(options.rounds), "fall", "unaided", "refit s"]
    print(f"{'set':<18}", *(f"{head:>7}" for head in heads))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUTLINE_HOME"] = f"{scratch}/home"
        for name in options.only or found or generated:
            job, folders = (generated | found)[name](), Path(scratch, name)
            runs = np.array(
                [
                    teach(job, seed, options.rounds, options.slips, folders / str(seed))
                    for seed in range(options.seeds)
                ]
            )
            *curve, unaided, _ = runs.mean(axis=0)
            fall = (runs[:, :1] - runs[:, :-2]).max()
            figures = (f"{figure:7.4f}" for figure in (*curve, fall, unaided))
            print(f"{name:<18}", *figures, f"{runs[:, -1].max():7.2f}", flush=True)


if __name__ == "__main__":
    main()
