"""A register through monthly updates: `python -m tests.benchmarks.updates SIZE | FOLDER`.

FOLDER holds one Parquet file with an `id`, and `truth.csv.gz`. Each month is an `update` command,
a simulated review of the band, and a release. `--race` only times one update against relinking,
both after a release, so that both measure drift and churn.
All but the first F1 are of the last month's records at the suggested threshold, with no review.
"""

import argparse
import os
import shutil
import statistics
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow.compute as pc

from cutline.engine.entities.grouping import find_entities
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.records.write import write_table
from cutline.runs.linking import link_records
from cutline.synthetic.months import months
from cutline.synthetic.people import people
from tests.benchmarks.accuracy import read_job
from tests.benchmarks.processes import CUTLINE, timed
from tests.support.clerks import import_verdicts, waiting
from tests.support.engine import link_unaided, pair_counts

BAND, MOST_QUESTIONS = 3, 500
"""Bits on each side of the suggested threshold, and a month's verdicts."""


def load(given):
    if given.isdecimal():
        data = people(int(given))
        records, truth = data.records(), data.entities
    else:
        job = read_job(list(Path(given).glob("*.parquet")), Path(given) / "truth.csv.gz", False)
        records, truth = job.records, job.truth
    order = np.random.default_rng(0).permutation(len(records))
    return records.table.add_column(0, "id", records.ids).take(order), truth[order]


def disk(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def f1(records, labels, truth):
    both, found, true = pair_counts(records, labels, truth)
    return 2 * both / (found + true)


def update(work, month):
    for name, table in (("rows", month.rows), ("gone", month.removed)):
        write_table(table, work / f"{name}.parquet", overwrite=True)
    files = work / "rows.parquet", "--remove", work / "gone.parquet"
    return timed(*CUTLINE, "update", work / "project", *files, "--json")


@contextmanager
def copy_of(work):
    with tempfile.TemporaryDirectory() as spare:
        # A user remembers the last event that they saw, so the copy needs its own.
        _, home = (shutil.copytree(work / n, Path(spare, n)) for n in ("project", "home"))
        with patch.dict(os.environ, CUTLINE_HOME=str(home)):
            yield Path(spare)


def relink(work, month):
    """With the same model."""
    write_table(month.whole, file := work / "register.parquet", overwrite=True)
    return timed(*CUTLINE, "link", file, "--project", work / "project", "--json")


class Office:
    """It remembers what it has asked and released."""

    def __init__(self, folder, ids, truth):
        self.folder, self.ids, self.truth = folder, ids, truth
        self.approver = Identity.generate("Approver")
        self.asked, self.entities = set(), {}
        self.verdicts = self.twice = self.steady = self.kept = self.signatures = 0

    def begin(self, project, rows):
        project.runs.link({"register": rows})
        project.governance.grant(self.approver.public_key, "Approver", "approver")

    def true_entities(self, records):
        return self.truth[pc.index_in(records.ids, self.ids)]

    def review(self, project):
        run, (left, right) = project.runs.current, waiting(project, "borderline")
        left, right = left[:MOST_QUESTIONS], right[:MOST_QUESTIONS]
        compared = run.records.to_table().select(["", *run.model.spec.columns])
        sides = (
            zip(*compared.take(side).to_pydict().values(), strict=True) for side in (left, right)
        )
        questions = set(map(frozenset, zip(*sides, strict=True)))
        self.twice += len(questions & self.asked)
        self.asked |= questions
        self.verdicts += len(left)
        if len(left):
            truth = self.true_entities(run.records)
            import_verdicts(project, left, right, truth[left] == truth[right])

    def release(self, project):
        if (status := project.governance.status()).state != "approved":
            self.signatures += 1
            if not status.signable:
                accept = project.runs.current.suggested
                project.signoff.propose(accept + BAND, accept - BAND, reason="Benchmark")
            with Project.open(self.folder, self.approver) as approver:
                sign = (
                    approver.signoff.approve_release
                    if status.signable
                    else approver.signoff.approve
                )
                sign(reason="Benchmark", acknowledge=True)
            project.store.refresh()
        frame = project.exports.frame("entities")
        # An entity is known by the sum of its members' hashes.
        hashes = frame["id"].map(hash).astype(np.int64).groupby(frame["entity"]).sum()
        before, self.entities = self.entities, dict(zip(hashes, hashes.index, strict=True))
        steady = before.keys() & self.entities.keys()
        self.steady += len(steady)
        self.kept += sum(before[members] == self.entities[members] for members in steady)


def live(work, table, truth, count, share):
    folder, history = work / "project", months(table, count, share)
    office, seconds = Office(folder, table["id"].combine_chunks(), truth), []
    with Project.create(folder) as project:
        office.begin(project, next(history).rows)
        first = disk(folder)
        office.release(project)
    for month in history:
        seconds.append(update(work, month).seconds)
        with Project.open(folder) as project:
            office.review(project)
            office.release(project)
    with Project.open(folder) as project:
        run = project.runs.current
        true = office.true_entities(run.records)
        released = project.register.result(project.register.find()).entities.labels
        same = link_records(run.records, run.model).pairs
        scores = {
            "released, after review": released,
            "updated": run.entities(run.suggested).labels,
            "linked whole with the same model": find_entities(
                run.records, run.model, same, run.suggested
            ).labels,
            "linked whole with a new fit": link_unaided(run.records)[1].labels,
        }
        for title, labels in scores.items():
            print(f"F1 {title}: {f1(run.records, labels, true):.4f}")
    print(f"Ids kept: {office.kept:,} of {office.steady:,} unchanged entities, over {count} months")
    print(f"Verdicts: {office.verdicts:,}, of which {office.twice} were asked twice")
    print(f"Signatures after the first: {office.signatures - 1}")
    print(f"Update: {statistics.median(seconds):.1f} s, and {seconds[-1]:.1f} s in the last month")
    print(
        f"Disk: {first / 1e6:.1f} MB after the first run, {disk(folder) / first:.2f} times that now"
    )


def race(work, table, share):
    first, month = months(table, 1, share)
    office = Office(work / "project", None, None)
    with Project.create(office.folder) as project:
        office.begin(project, first.rows)
        office.release(project)
    tries = []
    # The first of each compiles whatever it needs.
    for command in (relink, update) * 2:
        with copy_of(work) as copy:
            tries.append(command(copy, month))
    whole, part = tries[-2:]
    for title, done in (("Relink", whole), ("Update", part)):
        print(
            f"{title}: {done.seconds:.1f} s, {done.gigabytes:.1f} GB, {' '.join(done.out.split())}"
        )
    print(f"{whole.seconds / part.seconds:.1f} times as fast")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records")
    parser.add_argument("--months", type=int, default=12)
    parser.add_argument("--share", type=float, default=0.01)
    parser.add_argument("--race", action="store_true")
    given = parser.parse_args()
    table, truth = load(given.records)
    with tempfile.TemporaryDirectory() as work:
        os.environ["CUTLINE_HOME"] = str(Path(work) / "home")
        if given.race:
            race(Path(work), table, given.share)
        else:
            live(Path(work), table, truth, given.months, given.share)


if __name__ == "__main__":
    main()
