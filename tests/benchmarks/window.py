"""Times the window's launch, and its longest stall on every screen, tab and queue.

    python -m tests.benchmarks.window --size 100000 --kind firms
    python -m tests.benchmarks.window --project DIR

A stall is the longest gap between the ticks of a 2 ms timer on the window's thread, by the clock
and in that thread's CPU time. Only the second means anything on a busy machine. The targets are
2 s to a usable window and 100 ms for a stall.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

from cutline.thresholds import Thresholds


class Pulse:
    """Runs the event loop around an action until the window has nothing left to load."""

    def __init__(self, window):
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        self.window, self.rows = window, []
        self.loop = QEventLoop()
        self.timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)

    def measure(self, name, action, busy=lambda: False):
        start = self.last = self.worked = time.perf_counter()
        self.stall = self.cpu_stall = 0.0
        self.action, self.busy = action, busy
        self.cpu, before = time.thread_time(), time.process_time()
        self.timer.start()
        self.loop.exec()
        self.timer.stop()
        stalls = (f"{seconds * 1000:.0f}" for seconds in (self.stall, self.cpu_stall))
        totals = (f"{x:.2f}" for x in (self.worked - start, time.process_time() - before))
        session = self.window.session
        self.rows.append([name, *stalls, *totals, session.last_error[:60]])
        session.last_error = ""

    def _tick(self):
        action, self.action = self.action, None
        if action is not None:
            action()
        now, cpu = time.perf_counter(), time.thread_time()
        self.cpu_stall, self.cpu = max(self.cpu_stall, cpu - self.cpu), cpu
        self.stall, self.last = max(self.stall, now - self.last), now
        if action is not None or not self.window.session.tasks.idle or self.busy():
            self.worked = now
        elif now - self.worked > 0.4:
            self.loop.quit()


def turn_pages(pulse, outer=(), depth=1):
    """Every tab and section of the screen in view, and those that each brings into view."""
    from PySide6.QtWidgets import QButtonGroup, QTabBar

    from cutline_app.screens.model.study import StudyPanel
    from cutline_app.widgets.sections import Sections

    def visible(kind):
        return [each for each in pulse.window.pages.current.findChildren(kind) if each.isVisible()]

    def top(bar):
        return bar.parentWidget().mapTo(pulse.window, bar.geometry().topLeft()).y()

    bars = [*visible(QTabBar), *(sections.bar for sections in visible(Sections))]
    bars = [bar for bar in bars if bar not in outer]
    if not bars:
        for study in visible(StudyPanel):
            pulse.measure("· " * depth + study.action, study.start)
        return
    bar = min(bars, key=top)
    if isinstance(bar, QTabBar):
        places = filter(bar.isTabVisible, range(bar.count()))
        turns = {bar.tabText(at): partial(bar.setCurrentIndex, at) for at in places}
    else:
        switches = bar.parentWidget().findChild(QButtonGroup).buttons()
        turns = {switch.text(): switch.click for switch in switches}
    for title, turn in turns.items():
        pulse.measure("· " * depth + title, turn)
        turn_pages(pulse, (*outer, bar), depth + 1)
    next(iter(turns.values()))()


def work_through_queues(pulse):
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    window = pulse.window
    pulse.measure("Review, with that band", partial(window.show_screen, "review"))
    screen = window.pages.current
    for place, title in enumerate(map(screen.queues.itemText, range(screen.queues.count()))):
        screen.queues.setCurrentIndex(place)
        pulse.measure(f"· {title}", partial(screen.receive, screen.queues.value))
        if screen.desk.isVisible():
            answer = partial(QTest.keyClick, window.focusWidget(), Qt.Key.Key_U)
            pulse.measure("· · an answer", answer)


def type_queries(pulse):
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QLineEdit

    value = next(filter(None, pulse.window.session.run.records.row(0).values()))
    for title, request in (("Searching the entities", None), ("Looking up a record", "lookup")):
        pulse.measure(title, partial(pulse.window.show_screen, "entities", request))
        box = next(b for b in pulse.window.pages.current.findChildren(QLineEdit) if b.isVisible())
        for letter in filter(str.isascii, value[:3]):
            pulse.measure("· a key", partial(QTest.keyClicks, box, letter))


def drive(folder, started):
    """In a fresh process, so that imports count."""
    from PySide6.QtWidgets import QApplication

    from cutline_app.cli.arguments import open_project
    from cutline_app.cli.output import print_table
    from cutline_app.screens.registry import SCREENS
    from cutline_app.window.launch import start

    application = QApplication([])
    window = start(open_project(folder) if folder else None)
    sys.excepthook = sys.__excepthook__
    application.processEvents()
    print(
        f"Launch to {'Overview' if folder else 'the welcome page'}: {time.time() - started:.2f} s"
    )
    if folder is None:
        return
    pulse = Pulse(window)
    pulse.measure(
        "warming up", lambda: None, lambda: any(t.name == "warm" for t in threading.enumerate())
    )
    for entry in SCREENS:
        pulse.measure(entry.title, partial(window.show_screen, entry.name))
        turn_pages(pulse)
        pulse.measure("· (a change in the ledger)", window.session.changed.emit)
    type_queries(pulse)
    pulse.measure("Thresholds again", partial(window.show_screen, "thresholds"))
    pulse.measure("· moving them", partial(window.session.set_thresholds, Thresholds.of(5, -5)))
    work_through_queues(pulse)
    columns = ["action", "stall (ms)", "CPU stall (ms)", "ready after (s)", "CPU (s)", "fault"]
    print_table(columns, pulse.rows)
    window.close_now()


def make_project(folder, kind, size):
    """Released, updated and proposed again, with a sample and a search: every screen has work."""
    from cutline.project import Project
    from cutline.records.read import read_records
    from tests.benchmarks.registers import write_register

    files, why = folder.with_name("files"), {"reason": "benchmark"}
    write_register(files, kind, size)
    with Project.create(folder) as project:
        project.runs.link(read_records([files / "register.parquet"]))
        project.governance.allow_self_approval(**why)
        project.signoff.propose(4, **why)
        project.signoff.approve(**why, acknowledge=True, passphrase="benchmark")
        project.exports.write("entities", files / "entities.parquet")
        project.runs.update(files / "month.csv", remove=files / "gone.csv")
        project.quality.draw_sample(200, seed=0)
        project.quality.draw_search(30, seed=0)
        project.signoff.propose(2, -2, **why)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="records")
    parser.add_argument("--kind", choices=["people", "firms"], default="people")
    parser.add_argument("--project", type=Path, help="use this project, which gains some verdicts")
    parser.add_argument("--started", type=float, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.started:
        drive(options.project, options.started)
        sys.stdout.flush()
        os._exit(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.project or Path(scratch) / "project"
        if options.project is None:
            os.environ["CUTLINE_HOME"] = str(Path(scratch) / "home")
            make_project(folder, options.kind, options.size)
        for opened in ([], ["--project", str(folder)]):
            child = [sys.executable, "-m", __spec__.name, "--started", str(time.time()), *opened]
            subprocess.run(child, check=True)


if __name__ == "__main__":
    main()
