"""Simulated reviewers share one queue through a slow folder, with kills and an outage.

    python -m tests.benchmarks.shared_folder [--reviewers 10] [--decisions 2000] [--seconds 1]
    python -m tests.benchmarks.shared_folder --open 200000

Each reviewer is a process with a home of its own, and answers once in `--seconds`. Every operation
on the project's files waits `--delay` seconds first; opening a file counts as three, for the open,
the read or write, and the close. `--open` times a newcomer's opening of so many decisions.
"""

import argparse
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from cutline.errors import CutlineError
from cutline.governance.identity import Identity
from cutline.project import Project
from cutline.review.events import Decided
from cutline.review.queue import Queue
from cutline.review.session import ReviewSession
from cutline.store.folder import CHECKPOINT
from cutline.store.share import share
from cutline.store.verify import verify_store
from tests.benchmarks.team import set_up

COSTS = {"open": 3} | dict.fromkeys(
    ("os.listdir", "os.scandir", "os.link", "os.rename", "os.remove", "os.chmod", "os.mkdir"), 1
)
POLL = 2.0
"""As the window does."""


@dataclass(frozen=True)
class Outcome:
    decisions: int
    lost: int
    doubled: int
    kills: int
    waits: np.ndarray
    """Seconds from each answer to the next question, with any claim or outage between them."""


def slow_down(folder, delay):
    """For the rest of this process."""
    last_opened = threading.local()

    def wait(path, operations=1):
        inside = isinstance(path, str | Path) and str(path).startswith(str(folder))
        time.sleep(delay * operations) if inside else None

    def audited(event, arguments):
        if event in COSTS:
            last_opened.path = arguments[0]
            wait(arguments[0], COSTS[event])

    def slowed(call, path_of):
        return lambda first, *rest, **named: wait(path_of(first)) or call(first, *rest, **named)

    sys.addaudithook(audited)
    for name in ("stat", "lstat", "access"):
        setattr(os, name, slowed(getattr(os, name), lambda path: path))
    os.fsync = slowed(os.fsync, lambda _: last_opened.path)


def patiently(work):
    while True:
        with suppress(CutlineError, OSError):
            return work()
        time.sleep(0.2)


def poll(store):
    while True:
        time.sleep(POLL)
        with suppress(CutlineError):
            store.refresh()


def review(scratch, number, seconds, delay):
    """Answer until nothing is free. A line in the diary acknowledges each answer."""
    os.environ["CUTLINE_HOME"] = str(scratch / f"home {number}")
    slow_down(scratch / "project", delay)
    identity, chance = Identity.demo(f"Reviewer {number}"), random.Random()
    project = patiently(lambda: Project.open(scratch / "project", identity))
    run = project.runs.current
    queue = patiently(lambda: Queue.of_rows(run, np.arange(len(run.pairs)), "all", "All"))
    review_session = patiently(lambda: ReviewSession(project.review, queue))
    patiently(lambda: project.review.decision(run, 0, 1, "match"))  # It reads the records.
    threading.Thread(target=poll, args=[project.store], daemon=True).start()
    patiently(review_session.advance)
    with (scratch / f"{number}.diary").open("a", buffering=1) as diary:
        while review_session.position is not None:
            time.sleep(chance.uniform(0.5, 1.5) * seconds)
            (left, _), began = review_session.pair, time.perf_counter()
            try:
                review_session.decide("match")
            except CutlineError:
                patiently(review_session.advance)
            wait = "nan" if review_session.position is None else time.perf_counter() - began
            diary.write(f"{left} {wait}\n")
    patiently(project.store.outbox.flush)


def acknowledged(scratch):
    lines = (line for path in scratch.glob("*.diary") for line in path.read_text().splitlines())
    return [(int(left), float(wait)) for left, wait in map(str.split, lines)]


def measure(scratch, reviewers, decisions, seconds, delay, kills=10, outage=10.0):
    folder, context, chance = scratch / "project", get_context("spawn"), random.Random(0)
    with Project.create(folder, demo=True) as project:
        set_up(project, reviewers, decisions)
        share(project.store)

    def start(number):
        process = context.Process(target=review, args=(scratch, number, seconds, delay))
        process.start()
        return process

    working, killed = [start(number) for number in range(reviewers)], 0
    troubles = [(chance.uniform(0.1, 0.8), "kill") for _ in range(kills)]
    try:
        for share_done, trouble in sorted([*troubles, (0.5, "outage")]):
            while len(acknowledged(scratch)) < share_done * decisions:
                if not any(process.is_alive() for process in working):
                    break
                time.sleep(0.05)
            if trouble == "outage":
                away = folder.rename(scratch / "away")
                time.sleep(outage)
                away.rename(folder)
            else:
                time.sleep(chance.uniform(0, seconds))
                victim = working[number := chance.randrange(reviewers)]
                killed += victim.is_alive()
                victim.kill()
                victim.join()
                working[number] = start(number)
        for process in working:
            process.join()
        assert [process.exitcode for process in working] == [0] * reviewers
    finally:
        for process in working:
            process.kill()
    with Project.open(folder) as project:
        verify_store(project.store)
        stored = Counter(p.left for e in project.store.events(Decided) for p in e.action.pairs)
    answers = acknowledged(scratch)
    return Outcome(
        decisions=len(stored),
        lost=len({left for left, _ in answers} - set(stored)),
        doubled=stored.total() - len(stored),
        kills=killed,
        waits=np.array([wait for _, wait in answers if not np.isnan(wait)]),
    )


def fill(folder, decisions):
    """One event for each decision, and as many commits since the last checkpoint as can be."""
    with Project.create(folder, demo=True) as project:
        set_up(project, 10, decisions)
        share(project.store)
        run = project.runs.current
        whole = project.review.decision(run, run.pairs.left, run.pairs.right, "match", how="bulk")
        said = [whole.model_copy(update={"pairs": (p,), "how": "single"}) for p in whole.pairs]
        so_far = 3  # The history, the sharing and the opening of the review.
        commits = (decisions // 25 // CHECKPOINT + 1) * CHECKPOINT - 1 - so_far
        for number, part in enumerate(np.array_split(np.arange(decisions), commits)):
            signer = Identity.demo(f"Reviewer {number % 10}")
            project.store.record_all([said[place] for place in part], signer)


def time_opening(scratch, delay):
    os.environ["CUTLINE_HOME"] = str(scratch / "a new home")
    slow_down(scratch / "project", delay)
    began = time.perf_counter()
    with Project.open(scratch / "project") as project:
        opened = time.perf_counter()
        count = len(project.review.verdicts(project.runs.current))
        return count, opened - began, time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviewers", type=int, default=10)
    parser.add_argument("--decisions", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=1.0)
    parser.add_argument("--delay", type=float, default=0.02)
    parser.add_argument("--open", type=int)
    options = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["CUTLINE_HOME"] = str(scratch / "home")
        if size := options.pop("open"):
            fill(scratch / "project", size)
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                count, ledger, whole = pool.submit(time_opening, scratch, options["delay"]).result()
            print(f"open: {ledger:.2f} s; with {count:,} verdicts read: {whole:.2f} s (target 3)")
            return
        found = measure(scratch, **options)
    median, high, highest, worst = 1000 * np.percentile(found.waits, [50, 95, 99, 100])
    print(f"{found.decisions:,} decisions, {found.kills} kills, one outage; the chain verifies")
    print(f"lost {found.lost}, doubled {found.doubled}")
    print(
        f"wait: median {median:.0f} ms, p95 {high:.0f} ms, p99 {highest:.0f} ms (target 100), "
        f"worst {worst:.0f} ms; {np.mean(found.waits <= 0.1):.1%} within the target"
    )


if __name__ == "__main__":
    main()
