"""How the time and memory of `link`, with no settings, grow with the number of records.

    python -m tests.benchmarks.scaling [SIZE...] [--keep DIR]

The records are those of the race against Splink. A file of over a million is written a million at
a time, so a person's copies and housemates lie in the same million. Each link is a whole process.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cutline.project import Project
from cutline.synthetic.draws import digits, join
from cutline.synthetic.workload import workload
from cutline_app.cli.output import print_table
from tests.benchmarks.splink_race import f1, run_cutline, warm_up

STEPS = ("read", "estimate", "score", "store")
PART = 1_000_000


def generate(folder, size):
    """The records and their true entities, unless an earlier run has left them there."""
    records, truth = folder / f"people {size}.parquet", folder / f"entities {size}.npy"
    if not truth.exists():
        entities = []
        with pq.ParquetWriter(records, workload(1000).table.schema) as writer:
            for seed, start in enumerate(range(0, size, PART)):
                part = workload(min(PART, size - start), seed)
                ids = join("P", digits(start + 1 + np.arange(len(part.entities)), 7))
                writer.write_table(part.table.set_column(0, "id", ids))
                entities.append((start + part.entities).astype(np.int32))
        np.save(truth, np.concatenate(entities))
    return records, truth


def measure_f1(project, truth):
    with Project.open(project) as opened:
        run = opened.runs.current
        return f1(run.records, run.entities(run.suggested).labels, np.load(truth))


def measure(folder, size):
    records, truth = generate(folder, size)
    project = folder / "scaling.project"
    done = run_cutline(records, project, None).process
    said = json.loads(done.out)
    counts = [f"{said[key]:,}" for key in ("records", "candidates", "kept")]
    figures = [*(said["seconds"][step] for step in STEPS), done.seconds, done.gigabytes]
    score = measure_f1(project, truth)
    shutil.rmtree(project)
    pa.default_memory_pool().release_unused()
    return [*counts, *(f"{figure:.2f}" for figure in figures), f"{score:.4f}"]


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
