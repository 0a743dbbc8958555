"""Cutline against Splink on DuckDB, each as a whole process, in turn.

    python -m tests.benchmarks.splink_race [CASE...] [--size N] [--data DIR] [--keep DIR]

    wide        one fixed model with four single-field rules, given to both
    wide-jw     the same, with Jaro-Winkler on email
    tight       Cutline with no settings; Splink trained and run with hand-tuned rules
    historical  the same contest on historical_50k, which --data holds

Each side reads Parquet and stores its pairs. F1 is pairwise over all true pairs and is worked out
afterwards: of Cutline's entities at its suggested threshold, and of Splink's connected components
at 0 bits and at its best whole number of bits.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from cutline.engine.scoring.pairs import pair_keys
from cutline.interop.readers.truth import read_truth
from cutline.project import Project
from cutline.synthetic.workload import workload
from cutline_app.cli.output import print_table
from tests.benchmarks import splink_models
from tests.benchmarks.accuracy import pair_counts
from tests.benchmarks.processes import CUTLINE, Timed, timed

CASES = ("wide", "wide-jw", "tight", "historical")
FLOOR = -10
HEADER = ("", "scoring s", "whole s", "peak GB", "candidates", "kept", "F1")


@dataclass(frozen=True)
class Lap:
    process: Timed
    scoring: float

    def cells(self):
        figures = (self.scoring, self.process.seconds, self.process.gigabytes)
        return [f"{figure:.2f}" for figure in figures]


def run_cutline(records, project, model):
    shutil.rmtree(project, ignore_errors=True)
    options = ("--splink-model", model) if model else ()
    done = timed(*CUTLINE, "link", records, "--project", project, "--id", "id", "--json", *options)
    return Lap(done, json.loads(done.out)["seconds"]["score"])


def run_splink(records, model, job, out):
    path = out.with_suffix(".job.json")
    files = {"records": str(records), "model": str(model), "out": str(out)}
    plan = {"select": job.select, "training": job.training, "floor": FLOOR}
    path.write_text(json.dumps(files | plan))
    done = timed(sys.executable, Path(__file__).with_name("splink_side.py"), path)
    return Lap(done, json.loads(done.out.splitlines()[-1])["score"])


def f1(records, labels, truth):
    both, found, true = pair_counts(records, labels, truth)
    return 2 * both / (found + true)


def measure_f1(project, truth_file):
    with Project.open(project) as opened:
        run = opened.runs.current
        truth = read_truth(truth_file, run.records).truth.entities
        return f1(run.records, run.entities(run.suggested).labels, truth)


def components(left, right, size):
    graph = coo_array((np.ones(len(left), np.int8), (left, right)), shape=(size, size))
    return connected_components(graph, directed=False)[1]


def predictions(path, records):
    table = pq.read_table(path, columns=["id_l", "id_r", "match_weight"])
    ids = (table[name].cast(pa.string()) for name in ("id_l", "id_r"))
    left, right = (np.asarray(pc.index_in(side, value_set=records.ids)) for side in ids)
    return left, right, np.asarray(table["match_weight"])


def agreement(pairs, left, right, weight):
    ours, theirs = pair_keys(pairs.left, pairs.right), pair_keys(left, right)
    both, here, there = np.intersect1d(ours, theirs, return_indices=True)
    gap = np.abs(pairs.weight[here] - weight[there]).max(initial=0)
    alone = len(ours) + len(theirs) - 2 * len(both)
    return f"{alone:,} pairs kept by one side only; weights differ by at most {gap:.1e}."


def race(case, job, records, truth_file, folder, options):
    model, project = folder / f"{case}.json", folder / f"{case}.project"
    out, shared = folder / f"{case}.splink.parquet", job.training is None
    model.write_text(json.dumps(job.settings, indent=2))
    laps = {"Cutline": [], "Splink": []}
    for _ in range(options.repeat):
        laps["Cutline"].append(run_cutline(records, project, model if shared else None))
        if not options.cutline_only:
            laps["Splink"].append(run_splink(records, model, job, out))
    ours, theirs = (
        min(each, key=lambda lap: lap.process.seconds, default=None) for each in laps.values()
    )
    with Project.open(project) as opened:
        run = opened.runs.current
        truth = read_truth(truth_file, run.records).truth.entities
        score = measure_f1(project, truth_file)
        candidates = f"{run.scored.candidates:,}"
        rows = [["Cutline", *ours.cells(), candidates, f"{len(run.pairs):,}", f"{score:.4f}"]]
        remarks = []
        if theirs:
            left, right, weight = predictions(out, run.records)
            scores = {}
            for bits in range(-6, 11):
                labels = components(left[weight >= bits], right[weight >= bits], len(truth))
                scores[bits] = f1(run.records, labels, truth)
            kept = [candidates if shared else "–", f"{len(weight):,}", f"{scores[0]:.4f}"]
            rows.append(["Splink", *theirs.cells(), *kept])
            best = max(scores, key=scores.get)
            remarks += [
                f"Splink's best F1 is {scores[best]:.4f}, at {best} bits.",
                f"Splink ÷ Cutline: scoring {theirs.scoring / ours.scoring:.1f}, "
                f"whole {theirs.process.seconds / ours.process.seconds:.1f}, "
                f"memory {theirs.process.gigabytes / ours.process.gigabytes:.1f}.",
            ]
            if shared:
                remarks.append(agreement(run.pairs, left, right, weight))
        print_table(HEADER, rows, f"\n{case}: {len(truth):,} records")
    print(*remarks, f"Cutline's seconds: {json.loads(ours.process.out)['seconds']}", sep="\n")
    sys.stdout.flush()


def generate(folder, size):
    """The workload's records and truth, unless an earlier race has left them there."""
    folder = folder / str(size)
    if not (folder / "truth.csv").exists():
        workload(size).write(folder, ".parquet")
    return folder / "people.parquet", folder / "truth.csv"


def warm_up(folder):
    """Fill the kernel cache, as any earlier use of Cutline would have."""
    records, _ = generate(folder, 5000)
    model = folder / "warm.json"
    model.write_text(json.dumps(splink_models.wide(5000, False).settings))
    for given in (model, None):
        run_cutline(records, folder / "warm.project", given)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE")
    parser.add_argument("--size", type=int, default=1_000_000, help="records in the workload")
    parser.add_argument("--data", type=Path, help="the folder with historical_50k")
    parser.add_argument("--keep", type=Path, help="keep records, models and results here")
    parser.add_argument("--repeat", type=int, default=1, help="report the best of this many")
    parser.add_argument("--cutline-only", action="store_true", help="do not run Splink")
    options = parser.parse_args()
    cases = options.cases or CASES[: 4 if options.data else 3]
    if not set(cases) <= set(CASES) or ("historical" in cases and not options.data):
        parser.error(f"the cases are {', '.join(CASES)}, and the last needs --data")
    print(f"Splink {version('splink')}, DuckDB {version('duckdb')}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        warm_up(folder)
        for case in cases:
            if case == "historical":
                job = splink_models.historical()
                files = [options.data / f"historical_50k.{end}" for end in ("parquet", "truth.csv")]
            else:
                wide = splink_models.wide(options.size, case == "wide-jw")
                job = splink_models.tight() if case == "tight" else wide
                files = generate(folder, options.size)
            race(case, job, *files, folder, options)


if __name__ == "__main__":
    main()
