"""Opening a project with many decisions, a key to the next question, and search.

python -m tests.benchmarks.review [--size RECORDS] [--decisions N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from cutline.project import Project
from cutline.review.events import Decided
from cutline.review.search import Search
from cutline.review.snapshots import Snapshots
from cutline.synthetic.workload import workload
from cutline.thresholds import Thresholds

KEYS = 100
OPEN = """
import sys, time
started = time.perf_counter()
from cutline.project import Project
import cutline.review.review
print(f"imports in a new process: {time.perf_counter() - started:.2f} s")
with Project.open(sys.argv[1]) as project:
    count = len(project.review.state(project.runs.current).log)
    print(f"open, {count:,} decisions, with imports: {time.perf_counter() - started:.2f} s")
    print("(target 2 s)")
"""


def store_decisions(project, truth, count):
    """Simulated decisions, an event each: half of the kept pairs, and then random ones."""
    run, random = project.runs.current, np.random.default_rng(0)
    kept = run.pairs.take(random.permutation(len(run.pairs))[: min(count, len(run.pairs) // 2)])
    first = random.integers(len(truth), size=count - len(kept))
    second = (first + random.integers(1, len(truth), len(first))) % len(truth)
    left, right = np.append(kept.left, first), np.append(kept.right, second)
    verdicts = np.where(truth[left] == truth[right], "match", "non-match").tolist()
    snapshots, blank = Snapshots(project.store), [""] * count
    pairs = snapshots.verdicts(run, left, right, verdicts, blank)
    opened = snapshots.open(run)
    actions = [Decided(opened=opened, pairs=(p,), queue="borderline", seconds=5.0) for p in pairs]
    project.store.record_all(actions)


def report(name, seconds, target):
    median, high = np.percentile(seconds, [50, 95]) * 1000
    print(f"{name}: median {median:.0f} ms, 95th percentile {high:.0f} ms (target {target} ms)")


def time_search(shown):
    run = shown.run
    started = time.perf_counter()
    search = Search(shown)
    print(f"search index, once and in the background: {time.perf_counter() - started:.2f} s")
    search.find("", 0)
    records = np.random.default_rng(0).integers(len(run.records), size=20).tolist()
    for name, words in (("by the model", 0), ("by one word", 1), ("by two words", 2)):
        seconds = []
        for record in records:
            text = " ".join(list(filter(None, run.records.row(record).values()))[:words])
            started = time.perf_counter()
            search.find(text, record)
            seconds.append(time.perf_counter() - started)
        report(f"search {name} in {len(run.records):,} records", seconds, 200)


def time_keys(folder):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from cutline_app.theme import apply_theme
    from cutline_app.window.main_window import MainWindow

    application = QApplication([])
    apply_theme("light")
    window = MainWindow()
    window.show()
    window.activateWindow()
    window.session.set_project(Project.open(folder))
    window.session.set_thresholds(Thresholds.of(20, -10))
    screen = window.show_screen("review")

    def settle():
        while not window.session.tasks.idle:
            time.sleep(0.002)
            application.processEvents()

    for title in ("Borderline pairs", "Borderline entities"):
        settle()
        screen.queues.setCurrentIndex(screen.queues.findText(title, Qt.MatchFlag.MatchStartsWith))
        screen.queues.activated.emit(0)
        settle()
        seconds, review_session = [], screen.desk.review_session
        while len(seconds) < KEYS and (before := review_session.position) is not None:
            started = time.perf_counter()
            QTest.keyClick(window, Qt.Key.Key_M if len(seconds) % 2 else Qt.Key.Key_N)
            application.processEvents()
            seconds.append(time.perf_counter() - started)
            assert review_session.position != before, window.session.last_error
            settle()
        report(f"{title}, key to next question painted", seconds, 50)
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000, help="records")
    parser.add_argument("--decisions", type=int, default=200_000)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUTLINE_HOME"] = str(Path(scratch) / "home")
        folder, case = Path(scratch) / "project", workload(options.size)
        with Project.create(folder) as project:
            run = project.runs.link(case.records()).run
            store_decisions(project, np.asarray(case.entities), options.decisions)
            time_search(project.review.shown(run))
        sys.stdout.flush()
        subprocess.run([sys.executable, "-c", OPEN, folder], check=True)
        time_keys(folder)


if __name__ == "__main__":
    main()
