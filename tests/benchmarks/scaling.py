"""How the time and memory of `link`, with no settings, grow with the number of records.

    python -m tests.benchmarks.scaling [SIZE...] [--keep DIR]

The records are those of the race against Splink. Each link is a whole process.
"""

import argparse
import json
import tempfile
from pathlib import Path

from cutline_app.cli.output import print_table
from tests.benchmarks.splink_race import generate, measure_f1, run_cutline, warm_up

STEPS = ("read", "estimate", "score", "store")


def measure(folder, size):
    records, truth = generate(folder, size)
    project = folder / "scaling.project"
    done = run_cutline(records, project, None).process
    said = json.loads(done.out)
    counts = [f"{said[key]:,}" for key in ("records", "candidates", "kept")]
    figures = [*(said["seconds"][step] for step in STEPS), done.seconds, done.gigabytes]
    return [*counts, *(f"{figure:.2f}" for figure in figures), f"{measure_f1(project, truth):.4f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1000, 10**5, 10**6, 10**7])
    parser.add_argument("--keep", type=Path, help="keep the records here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        warm_up(folder)
        rows = [measure(folder, size) for size in options.sizes]
    print_table(["records", "candidates", "kept", *STEPS, "whole s", "peak GB", "F1"], rows)


if __name__ == "__main__":
    main()
