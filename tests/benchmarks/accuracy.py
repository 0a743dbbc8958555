"""How well `link` does with no settings, at its suggested threshold.

python -m tests.benchmarks.accuracy [FOLDER ...] [--only NAME ...] [--size N] [--shuffle SEED]
    [--columns NAME ...]

A folder is one job, or holds several. A job is its data files, with `truth.csv.gz` (source, id,
entity) for pairwise F1, or `pairs.csv` for named pairs. A file called `one-to-one` makes it so.
With no folder, or when `--only` names them, the generated cases are measured.
"""

import argparse
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from cutline.errors import InputError
from cutline.records.read import read_records
from cutline.records.records import Records
from cutline.synthetic.cases import CASES
from tests.support.engine import link_unaided, pair_counts

PUBLIC = {
    "historical_50k": ["historical_50k.parquet"],
    "fake_1000": ["fake_1000.csv"],
    "febrl3": ["febrl3.csv"],
    "febrl4": ["febrl4a.csv", "febrl4b.csv"],
    "transactions": ["transactions_origin.parquet", "transactions_destination.parquet"],
}
ANSWERS = ("truth.csv.gz", "pairs.csv")


@dataclass(frozen=True)
class Job:
    """Records with each one's true entity, or with named pairs: left, right and is_match."""

    records: Records
    one_to_one: bool
    truth: np.ndarray | None = None
    named: tuple | None = None

    def with_columns(self, names):
        return replace(self, records=replace(self.records, table=self.records.table.select(names)))

    def shuffled(self, seed):
        rng, records = np.random.default_rng(seed), self.records
        order = np.lexsort((rng.random(len(records)), records.source_of(np.arange(len(records)))))
        places = np.argsort(order)
        return Job(
            records.rearranged(order, records.sources),
            self.one_to_one,
            None if self.truth is None else self.truth[order],
            self.named and (places[self.named[0]], places[self.named[1]], self.named[2]),
        )


def read_job(files, answers, one_to_one):
    records = read_records(files, "id")
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(("id", "id_l", "id_r"), pa.string()))
    table = csv.read_csv(answers, convert_options=as_text)

    def find(side):
        return records.find(*(table[name + side].combine_chunks() for name in ("source", "id")))

    if "is_match" in table.column_names:
        named = find("_l"), find("_r"), np.asarray(table["is_match"]) == 1
        return Job(records, one_to_one, named=named)
    truth = np.empty(len(records), np.int64)
    truth[find("")] = table["entity"]
    return Job(records, one_to_one, truth)


def generated_job(name, size, seed):
    case = CASES[name](size, seed)
    records = case.records()
    return Job(records, len(records.sources) > 1, np.asarray(case.entities))


def find_jobs(folder):
    """A function that reads each job, by name."""
    jobs = {}
    for name, files in PUBLIC.items():
        if (answers := folder / f"{name}.truth.csv").exists():
            jobs[name] = partial(read_job, [folder / f for f in files], answers, len(files) > 1)
    for job in [folder, *sorted(folder.iterdir())]:
        for answers in (job / name for name in ANSWERS if (job / name).exists()):
            files = sorted(f for f in job.iterdir() if f.suffix in (".csv", ".parquet"))
            files = [file for file in files if file != answers]
            jobs[job.name] = partial(read_job, files, answers, (job / "one-to-one").exists())
    return jobs


def public_set(folder, name):
    """The records of a set, and the true entity of each."""
    job = find_jobs(folder)[name]()
    return job.records, job.truth


def measure(job):
    started = time.process_time()
    outcome, entities = link_unaided(job.records, job.one_to_one)
    seconds, pairs, truth = time.process_time() - started, outcome.pairs, job.truth
    if truth is None:
        left, right, is_match = job.named
        wrong = entities.together(left, right) != is_match
        false, missed = (wrong & ~is_match).sum(), (wrong & is_match).sum()
        return (
            f"{len(job.records):>9,} {is_match.sum():>8,} {false:>7,} {missed:>7,}  "
            f"{wrong.mean():.1%} of {len(wrong)} named pairs are wrong"
        )
    both, found, true = pair_counts(job.records, entities.labels, truth)
    lost = true - int((truth[pairs.left] == truth[pairs.right]).sum())
    f1 = 2 * both / (found + true) if found + true else 1.0
    return (
        f"{len(job.records):>9,} {true:>8,} {found - both:>7,} {true - both:>7,} {f1:>7.4f} "
        f"{outcome.candidates:>12,} {lost:>7,} {outcome.lost:>9,.0f} {seconds:>6.1f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--size", type=int, default=20_000, help="records in a generated case")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--shuffle", type=int, help="put the rows in another order first")
    parser.add_argument("--columns", nargs="*", help="link on these alone")
    parser.add_argument("--only", nargs="*")
    options = parser.parse_args()
    found = {name: job for folder in options.folders for name, job in find_jobs(folder).items()}
    generated = {name: partial(generated_job, name, options.size, options.seed) for name in CASES}
    heads = "  records     true   false  missed      F1   candidates    lost estimated  CPU s"
    print(f"{'set':<18} {heads}")
    for name in options.only or found or generated:
        try:
            job = (generated | found)[name]()
            job = job.with_columns(options.columns) if options.columns else job
            result = measure(job if options.shuffle is None else job.shuffled(options.shuffle))
        except InputError as error:
            result = f"refused: {error}"
        print(f"{name:<18} {result}", flush=True)


if __name__ == "__main__":
    main()
