"""Times the window's launch, and its longest stall on every screen and tab.

    python -m tests.benchmarks.window --size 100000
    python -m tests.benchmarks.window --project DIR

A stall is the longest gap between the ticks of a 2 ms timer on the window's thread. The targets
are 2 s to a usable window and 100 ms for a stall.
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
        self.stall, self.action, self.busy = 0.0, action, busy
        self.timer.start()
        self.loop.exec()
        self.timer.stop()
        self.rows.append([name, f"{self.stall * 1000:.0f}", f"{self.worked - start:.2f}"])

    def _tick(self):
        action, self.action = self.action, None
        if action is not None:
            action()
        now = time.perf_counter()
        self.stall, self.last = max(self.stall, now - self.last), now
        if action is not None or not self.window.session.tasks.idle or self.busy():
            self.worked = now
        elif now - self.worked > 0.4:
            self.loop.quit()


def drive(folder, started):
    """In a fresh process, so that imports count."""
    from PySide6.QtWidgets import QApplication, QTabWidget

    from cutline_app.cli.arguments import open_project
    from cutline_app.cli.output import print_table
    from cutline_app.screens.registry import SCREENS
    from cutline_app.window.launch import start

    application = QApplication([])
    window = start(open_project(folder) if folder else None)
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
        for tabs in window.pages.current.findChildren(QTabWidget):
            for index in range(1, tabs.count()):
                name = f"  {tabs.tabText(index)}"
                pulse.measure(name, partial(tabs.setCurrentIndex, index))
            tabs.setCurrentIndex(0)
        pulse.measure("  (a change in the ledger)", window.session.changed.emit)
    window.show_screen("thresholds")
    pulse.measure(
        "Moving the thresholds", partial(window.session.set_thresholds, Thresholds.of(5, -5))
    )
    pulse.measure("Review, with that band", partial(window.show_screen, "review"))
    print_table(["action", "longest stall (ms)", "ready after (s)"], pulse.rows)
    window.close_now()


def make_project(folder, size):
    """Linked, with a sample, an approval and an open proposal, so that every screen has work."""
    from cutline.project import Project
    from cutline.synthetic.people import people

    with Project.create(folder) as project:
        project.runs.link(people(size).records())
        project.quality.draw_sample(200, seed=0)
        project.governance.allow_self_approval(reason="benchmark")
        project.signoff.propose(4, reason="benchmark")
        project.signoff.approve(reason="benchmark", acknowledge=True, passphrase="benchmark")
        project.signoff.propose(2, -2, reason="benchmark")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="records")
    parser.add_argument("--project", type=Path, help="use this project instead")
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
            make_project(folder, options.size)
        for opened in ([], ["--project", str(folder)]):
            child = [sys.executable, "-m", __spec__.name, "--started", str(time.time()), *opened]
            subprocess.run(child, check=True)


if __name__ == "__main__":
    main()
