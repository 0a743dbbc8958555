"""Reviewer processes share one queue on PostgreSQL, and the server crashes halfway.

    python -m tests.benchmarks.team [--reviewers 20] [--decisions 20000] [--pace PER_SECOND]

Unpaced, each reviewer answers the moment that a pair shows, which finds the highest rate; the wait
is then mostly queueing, about reviewers / rate. `--pace` offers a fixed rate to find its wait.
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from unittest import mock

import numpy as np

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.review.events import Claimed, Decided
from cutline.review.queue import Queue
from cutline.review.session import ReviewSession
from cutline.spec.spec import Spec
from cutline.store.ledger import Disconnected
from cutline.store.share import Team, share
from cutline.store.verify import verify_store
from tests.store.postgres import Server
from tests.support.scored import numbered_records


@dataclass(frozen=True)
class Outcome:
    decisions: int
    per_second: float
    waits: np.ndarray
    """Seconds from an answer to the next question, with any claim or outage between them."""
    lost: int
    doubled: int
    claimed_twice: int


def review(folder, number, start, interval):
    """Decide until nothing is free. Returns each answered pair's wait."""
    with Project.open(folder, Identity.demo(f"Reviewer {number}")) as project:
        run = project.runs.current
        queue = Queue.of_rows(run, np.arange(len(run.pairs)), "all", "All")
        review_session, waits = ReviewSession(project.review, queue), {}
        start.wait()
        due = time.perf_counter() + random.Random(number).uniform(0, interval)
        move_on(project, review_session)
        while review_session.position is not None:
            time.sleep(max(due - time.perf_counter(), 0))
            pair, began = review_session.pair, time.perf_counter()
            try:
                review_session.decide("match")
            except Disconnected:
                move_on(project, review_session)
            waits[pair] = waits.get(pair, 0) + time.perf_counter() - began
            due = max(due, began - interval) + interval
        return waits


def move_on(project, review_session):
    """Wait for the server. A pair whose answer never arrived is then asked again."""
    while True:
        try:
            project.store.refresh()
            return review_session.advance()
        except Disconnected:
            time.sleep(0.1)


def set_up(project, reviewers, decisions):
    left = 2 * np.arange(decisions, dtype=np.int32)
    pairs = Pairs(left, left + 1, np.linspace(-2, 2, decisions))
    records = numbered_records(np.arange(2 * decisions))
    project.runs.adopt(records, Model(spec=Spec()), pairs, method="invented")
    for number in range(reviewers):
        person = Identity.demo(f"Reviewer {number}")
        project.governance.grant(person.public_key, person.name, "analyst")


def measure(folder, server, reviewers, decisions, pace=None):
    context = get_context("spawn")
    with (
        Project.create(folder, demo=True) as project,
        mock.patch.dict(os.environ, PGPASSWORD=server.password),
        context.Manager() as manager,
        ProcessPoolExecutor(reviewers, context) as pool,
    ):
        store = project.store
        set_up(project, reviewers, decisions)
        share(store, Team(server.address))
        start, interval = manager.Barrier(reviewers + 1), reviewers / pace if pace else 0
        working = [pool.submit(review, folder, n, start, interval) for n in range(reviewers)]
        start.wait(timeout=600)
        began = time.perf_counter()
        while length(store) < decisions / 2 and not any(work.done() for work in working):
            time.sleep(0.05)
        server.stop()
        server.start()
        answered = [work.result() for work in working]
        seconds = time.perf_counter() - began
        store.refresh()
        verify_store(store)
        stored = Counter((p.left, p.right) for e in store.events(Decided) for p in e.action.pairs)
        holders = {(pair, e.actor) for e in store.events(Claimed) for pair in e.action.pairs}
        return Outcome(
            decisions=len(stored),
            per_second=len(stored) / seconds,
            waits=np.array([wait for waits in answered for wait in waits.values()]),
            lost=len({pair for waits in answered for pair in waits} - set(stored)),
            doubled=stored.total() - len(stored),
            claimed_twice=len(holders) - len({pair for pair, _ in holders}),
        )


def length(store):
    with store.ledger.reading() as ledger:
        return ledger.length()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviewers", type=int, default=20)
    parser.add_argument("--decisions", type=int, default=20_000)
    parser.add_argument("--pace", type=float, help="decisions a second, over all reviewers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Server() as server:
        os.environ["CUTLINE_HOME"] = str(Path(scratch) / "home")
        found = measure(Path(scratch) / "project", server, **vars(options))
    median, high, worst = 1000 * np.percentile(found.waits, [50, 99, 100])
    print(f"{found.decisions:,} decisions, {found.per_second:.0f} a second (target 200)")
    print(f"wait: median {median:.0f} ms, p99 {high:.0f} ms (target 100), worst {worst:.0f} ms")
    print(f"lost {found.lost}, doubled {found.doubled}, claimed twice {found.claimed_twice}")
    print("The chain verifies.")


if __name__ == "__main__":
    main()
