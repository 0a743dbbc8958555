"""Redraws the pictures on the manual's pages of methods, from synthetic records.

xvfb-run -s "-screen 0 1440x900x24" python -m tests.manual.method_pictures
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from cutline.synthetic.people import people
from cutline_app.theme import apply_theme
from cutline_app.window.main_window import MainWindow
from cutline_app.window.manual import FOLDER
from tests.support.modelled import linked_project


def settle(window):
    QTest.qWait(200)
    while not window.session.tasks.idle:
        QTest.qWait(200)
    QTest.qWait(1000)  # The charts lay themselves out after their data arrive.


def draw(window):
    screen = window.show_screen("model")
    settle(window)
    for name, sections, panel, part in (
        ("bayes", screen.explore, screen.bayes, screen.bayes),
        ("frequency", screen.explore, screen.fields, screen.fields.frequency),
        ("levels", screen.improve, screen.levels, screen.levels),
        ("simplify", screen.improve, screen.simplify, screen.simplify),
        ("independence", screen.improve, screen.independence, screen.independence),
    ):
        screen.tabs.setCurrentWidget(sections)
        sections.show_page(panel)
        settle(window)
        if sections is screen.improve:
            panel.start()
        elif panel is screen.fields:
            panel.table.select_row(1)
        settle(window)
        if focused := QApplication.focusWidget():
            focused.clearFocus()
        part.grab().save(str(FOLDER / "images" / f"{name}.png"))


def main():
    (FOLDER / "images").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUTLINE_HOME"] = scratch
        QApplication([])
        apply_theme("light")
        window = MainWindow()
        window.resize(1220, 680)
        window.show()
        window.session.set_project(linked_project(Path(scratch, "project"), dataset=people(3000)))
        draw(window)
        window.close_now()


if __name__ == "__main__":
    main()
