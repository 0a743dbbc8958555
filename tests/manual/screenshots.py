"""Regenerates the manual's screenshots from the guided demo.

xvfb-run -s "-screen 0 1440x900x24" python -m tests.manual.screenshots
"""

import argparse
import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from cutline.demo import registers, roles
from cutline.demo.build import build_demo
from cutline.governance.identity import Identity
from cutline.thresholds import Thresholds
from cutline_app.theme import apply_theme
from cutline_app.window.main_window import MainWindow
from cutline_app.window.manual import FOLDER


def pause():
    # QTest.qWait would hold the interpreter's lock, and starve the tasks that it waits for.
    loop = QEventLoop()
    QTimer.singleShot(300, loop.quit)
    loop.exec()


def settle(window):
    """The charts lay themselves out after their data arrive, and one load may start another."""
    quiet = 0
    while quiet < 4:
        pause()
        quiet = quiet + 1 if window.session.tasks.idle else 0


def take(window, screen, path):
    window.show_screen(screen)
    settle(window)
    if focused := QApplication.focusWidget():
        focused.clearFocus()
    window.grab().save(str(path / f"{screen}.png"))


def walk_through(window, out):
    """Follows the guide, and pictures each screen where it matters."""
    project = build_demo()
    registers.score_extract(project)
    window.session.set_project(project)
    for screen in ("overview", "data"):
        take(window, screen, out)
    project.governance.name_owner("Methods", "Linkage standard, part 4", reason="Nobody owned it")
    project.runs.link(re_estimate=True)
    window.session.set_thresholds(Thresholds.of(3, -2))
    window.session.sync()
    for screen in ("model", "review"):
        take(window, screen, out)
    project.quality.draw_sample(600, seed=1)
    registers.simulate_review(project)
    window.session.sync()
    take(window, "thresholds", out)
    project.signoff.propose(3, -2, reason="The sample supports it, and the band is small")
    project = roles.act_as(project, roles.APPROVER)
    window.session.set_project(project)
    take(window, "signoff", out)
    project.signoff.approve(reason="Checked against the sample", acknowledge=True)
    window.session.set_project(roles.act_as(project, roles.METHODOLOGIST))
    for screen in ("audit", "export"):
        take(window, screen, out)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=FOLDER / "images")
    parser.add_argument("--theme", choices=["light", "dark"], default="light")
    parser.add_argument("--size", type=int, nargs=2, default=[1440, 900])
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["CUTLINE_HOME"] = home
        Identity.load().rename("You")
        QApplication([])
        apply_theme(options.theme)
        window = MainWindow()
        window.resize(*options.size)
        window.show()
        walk_through(window, options.out)
        window.close_now()


if __name__ == "__main__":
    main()
