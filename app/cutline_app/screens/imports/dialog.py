"""What the import dialogs share: the project, the report at the end, and a preview of the file."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.progress import Progress
from cutline.project import Destination
from cutline.records.database import Query
from cutline.records.reading import DEFAULTS, Reading
from cutline_app import failures
from cutline_app.screens.imports.file_box import TableBox
from cutline_app.screens.imports.records_box import load_sheets
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, column, row
from cutline_app.widgets.project_folder import ProjectFolder
from cutline_app.widgets.reading_options import ReadingOptions
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel, Label
from cutline_app.window.task_bar import TaskBar

if TYPE_CHECKING:
    from cutline.interop.imports import Imported

_MOST_NOTES = 10


class ImportDialog(FormDialog):
    """With no project open, it also asks where to start one."""

    def __init__(
        self, session: Session, parent: QWidget, title: str, intro: str, page: str
    ) -> None:
        super().__init__(parent, title, intro, "Import")
        self.session = session
        self.folder = ProjectFolder()
        self.buttons.insertWidget(0, Button("Help", lambda: session.show_help(page), "link"))
        # The dialog may cover the window's own progress bar.
        progress = TaskBar(session.tasks)
        for repeated in (progress.title, progress.cancel):
            repeated.hide()
        progress.setStyleSheet("TaskBar { background: none; border: none }")
        self.buttons.insertWidget(1, progress, 100)
        self.setMinimumWidth(820)

    def add_folder(self) -> None:
        if not self.session.has_project:
            self.form.add("Project folder", self.folder)

    def show_failure(self, error: BaseException) -> None:
        self.show_error(failures.describe(error))

    def start(
        self, work: Callable[[Destination, Progress], "Imported"], then: str | None = None
    ) -> None:
        """Import in the background, show the screen `then`, and report."""
        session, window = self.session, self.parentWidget()
        target = Destination(session.project if session.has_project else self.folder.chosen())

        def run(progress: Progress) -> "Imported":
            with target:
                return work(target, progress)

        def done(imported: "Imported") -> None:
            session.set_project(target.project)
            if then is not None:
                session.go_to(then)
            session.notify(imported.summary)
            if imported.notes and window is not None:
                _report(window, imported.summary, imported.notes)

        self.run_task(session, run, done, self.windowTitle())


class TableDialog(ImportDialog):
    """Imports one table, and shows how it is read. A subclass adds its fields, then the preview."""

    def add_file(self, what: str) -> None:
        box = TableBox(f"the {what.lower()}", "No file chosen")
        self.file = self.add(what, box)
        self.reading = ReadingOptions(conventions=True)
        self.preview = ArrowTable(
            "Preview", empty=f"Choose the {what.lower()} to see their first rows.", sortable=False
        )
        self.caption = ElidedLabel("Preview", "muted")
        self.file.changed.connect(self._follow_file)
        self.reading.changed.connect(self._load)
        box.setFocus()

    def add_preview(self) -> None:
        self.preview.setMinimumHeight(150)
        self.reading.setMaximumWidth(280)
        side = column(self.reading, STRETCH)
        self.body.addWidget(self.caption)
        self.body.addLayout(row((self.preview, 1), side), 1)
        self.reading.hide()

    def chosen(self) -> Path | Query:
        if self.file.path is None:
            raise InputError("Choose the file to import.")
        return self.file.path

    def show_reading(self, reading: Reading | None) -> None:
        self.preview.set_table(reading.table if reading else {})
        self.caption.setText(
            f"First rows of {reading.name} · {reading.form}" if reading else "Preview"
        )

    def _follow_file(self) -> None:
        path = self.file.path
        self.folder.suggest(path)
        self.reading.setVisible(path is not None)
        if path is not None:
            self.reading.show_for(path, DEFAULTS)
        self._load()

    def _load(self) -> None:
        path, options = self.file.path, self.reading.options
        self.error.clear()
        self.show_reading(None)

        def read(progress: Progress) -> Reading | None:
            from cutline.interop.readers.preview import preview

            return preview(path, options) if path else None

        def offer(names: tuple[str, ...]) -> None:
            if path and names:
                self.reading.show_for(path, options, names)

        self.session.load(self, partial(load_sheets, path), offer, "sheets", self.show_failure)
        self.session.load(self, read, self.show_reading, "preview", self.show_failure)


def _report(window: QWidget, summary: str, notes: Sequence[str]) -> None:
    """Whatever was assumed or left out stays on screen until it has been read."""
    report = FormDialog(window, summary.rstrip("."), ok="Close")
    report.cancel.hide()
    shown = list(notes[:_MOST_NOTES])
    if len(notes) > _MOST_NOTES:
        shown.append(f"There are {len(notes) - _MOST_NOTES} more notes like these.")
    for note in shown:
        report.body.addWidget(Label(note, wrap=True, selectable=True))
    report.setMinimumWidth(620)
    report.open()
