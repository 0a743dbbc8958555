"""Time a long ledger: verifying it, opening it and reading it as sentences.

python -m tests.benchmarks.ledger [--events 200000]
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from cutline.governance.audit import EventFilter
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.review.events import Decided
from tests.benchmarks.processes import CUTLINE, timed
from tests.support.signoff import adopt_pairs

REVIEWERS = 10
BATCH = 1000


def build(folder, events):
    """Real signed decisions by several reviewers. Only their commits are batched."""
    with Project.create(folder) as project:
        run = adopt_pairs(project)
        people = [Identity.generate(f"Reviewer {number}") for number in range(REVIEWERS)]
        for person in people:
            project.governance.grant(person.public_key, person.name, "analyst")
        pairs = zip(run.pairs.left, run.pairs.right, strict=True)
        said = [project.review.decide(run, *pair, "match").action for pair in pairs]
        while (left := events - project.store.head.sequence) > 0:
            batch = [said[number % len(said)] for number in range(min(left, BATCH))]
            project.store.record_all(batch, people[left // BATCH % REVIEWERS])


def show(name, work):
    start = time.perf_counter()
    result = work()
    print(f"{name:<34}{time.perf_counter() - start:7.2f} s")
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=200_000)
    events = parser.parse_args().events
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUTLINE_HOME"] = str(Path(scratch) / "home")
        folder, log = Path(scratch) / "project", Path(scratch) / "audit.jsonl"
        build(folder, events)
        with show("open", lambda: Project.open(folder)) as project:
            show("read the decisions", lambda: project.store.rows(Decided))
            table = show("put into sentences", project.exports.log.table)
            show("search the sentences", lambda: EventFilter(text="r17 match").apply(table))
            show("export as JSON Lines", lambda: project.exports.write("audit", log))
        for name, target in (("project", folder), ("exported log", log)):
            done = timed(*CUTLINE, "verify", target)
            said = done.out.splitlines()[0]
            print(f"{'cutline verify, ' + name:<34}{done.seconds:7.2f} s (target 10)  {said}")


if __name__ == "__main__":
    main()
