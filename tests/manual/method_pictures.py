"""Redraws the pictures on the manual's pages of methods, from synthetic records.

xvfb-run -s "-screen 0 1440x900x24" python -m tests.manual.method_pictures
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from cutline.synthetic.people import people
from cutline_app.screens.model.panel import ModelPanel
from cutline_app.theme import apply_theme
from cutline_app.window.main_window import MainWindow
from cutline_app.window.manual import FOLDER
from tests.manual.screenshots import settle
from tests.support.modelled import linked_project


def draw(window):
    screen = window.show_screen("model")
    settle(window)
    for name, tab, position in (
        ("bayes", "Explore", 0),
        ("frequency", "Explore", 2),
        ("levels", "Improve", 0),
        ("simplify", "Improve", 1),
        ("independence", "Improve", 2),
    ):
        screen.show_tab(tab)
        sections = screen.improve if tab == "Improve" else screen.explore
        sections.show_page(page := sections.stack.widget(position))
        settle(window)
        part = page.findChild(ModelPanel) or page
        if tab == "Improve":
            part.start()
        elif name == "frequency":
            part.table.select_row(1)
            part = part.frequency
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
