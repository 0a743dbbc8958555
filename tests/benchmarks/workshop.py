"""What `levels` and `simplify --min-gap 1.0` cost in F1 after re-estimation, and in time.

python -m tests.benchmarks.workshop [--data DIR] [--set NAME] [--size N]

Each is timed as a whole command, from the start of a new process. The way from a newly fixed m to
its curves is timed inside one process, as the Model screen takes it.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cutline.engine.entities.grouping import find_entities
from cutline.project import Project
from cutline.runs.linking import link_records
from cutline.spec.edits import revise, spliced, with_comparison
from cutline.spec.spec import Spec
from cutline.synthetic.people import people
from tests.benchmarks.accuracy import pair_counts, public_set

MOST_F1_LOST, MOST_SECONDS, MOST_SECONDS_TO_REWEIGH = 0.005, 5.0, 1.0
COMMANDS = {"simplify": ["--min-gap", "1.0"], "levels": []}


def f1(records, model, pairs, truth):
    entities = find_entities(records, model, pairs, model.even_odds)
    both, found, true = pair_counts(records, entities.labels, truth)
    return 2 * both / (found + true)


def timed(*arguments):
    """The quicker of two runs, since the first may compile a kernel."""
    seconds = []
    for _ in range(2):
        started = time.perf_counter()
        command = [sys.executable, "-m", "cutline_app", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def reweighing_seconds(project):
    run = project.runs.current
    first = run.spec.comparisons[0]
    levels = spliced(first.levels, 0, revise(first.levels[0], m=0.5))
    spec = with_comparison(run.spec, revise(first, levels=levels))
    started = time.perf_counter()
    trial = project.workshop.trial(spec)
    _ = project.workshop.compare(trial), trial.current.curve, trial.other.curve
    assert trial.reweighed
    return time.perf_counter() - started


def size_of(spec):
    return sum(len(comparison.levels) for comparison in spec.comparisons)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of public sets")
    parser.add_argument("--set", default="historical_50k")
    parser.add_argument(
        "--size", type=int, default=20_000, help="synthetic records, without --data"
    )
    options = parser.parse_args()
    if options.data:
        records, truth = public_set(options.data, options.set)
    else:
        dataset = people(options.size)
        records, truth = dataset.records(), np.asarray(dataset.entities)

    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUTLINE_HOME"] = str(Path(scratch, "home"))
        folder = Path(scratch, "project")
        with Project.create(folder) as project:
            run = project.runs.link(records, one_to_one=len(records.sources) > 1).run
            before = f1(records, run.model, run.pairs, truth)
            seconds = reweighing_seconds(project)
            missed = seconds > MOST_SECONDS_TO_REWEIGH
            print(
                f"New curves for {len(run.pairs):,} kept pairs after fixing an m: {seconds:.2f} s"
            )
            print("spec       levels      F1   change  seconds")
            print(f"{'drafted':<10} {size_of(run.spec):>6} {before:>7.4f}", flush=True)
        for name, extra in COMMANDS.items():
            out = Path(scratch, f"{name}.toml")
            seconds = timed(name, folder, *extra, "--out", out, "--overwrite")
            outcome = link_records(records, spec := Spec.read(out))
            after = f1(records, outcome.scorer.model, outcome.pairs, truth)
            met = before - after <= MOST_F1_LOST and seconds <= MOST_SECONDS
            missed |= not met
            figures = f"{size_of(spec):>6} {after:>7.4f} {after - before:>+8.4f} {seconds:>8.1f}"
            print(f"{name:<10} {figures}  {'met' if met else 'MISSED'}", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main()
