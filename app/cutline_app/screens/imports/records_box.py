"""A form field that holds files of records, and how each is to be read."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from cutline.progress import Progress
from cutline.records.database import Query
from cutline.records.reading import DEFAULTS, ReadOptions
from cutline_app import failures
from cutline_app.screens.imports.file_box import TableBox
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import row
from cutline_app.widgets.reading_options import ReadingOptions
from cutline_app.widgets.text import Label

_CHOSEN = ("encoding", "sheet", "delimiter", "layout", "header_row")


class RecordsBox(QWidget):
    def __init__(self, session: Session, empty: str) -> None:
        super().__init__()
        self._session = session
        self._options: dict[Path | Query, ReadOptions] = {}
        self.files = TableBox("the records", empty, several=True)
        how = Button("How to read…", self._ask, "link", tip="Each file's sheet or encoding")
        row((self.files, 1), how, gap=8, parent=self)
        how.hide()
        self.files.changed.connect(lambda: how.setVisible(bool(self.files.paths)))
        self.setFocusProxy(self.files)

    @property
    def by_source(self) -> dict[str, dict[str, Any]]:
        """What the user has chosen, for `ReadOptions.by_source`."""
        from cutline.records.read import source_names

        paths = self.files.paths
        return {
            name: {key: getattr(self._options[path], key) for key in _CHOSEN}
            for name, path in zip(source_names(paths), paths, strict=True)
            if path in self._options
        }

    def _ask(self) -> None:
        dialog = FormDialog(self.window(), "How to read the records")
        controls = {path: ReadingOptions() for path in self.files.paths}
        for path, control in controls.items():
            show = partial(control.show_for, path, self._options.get(path, DEFAULTS))
            show()
            dialog.body.addWidget(Label(path.name, "heading"))
            dialog.body.addWidget(control)
            if not control.applies:
                dialog.body.addWidget(Label("This format leaves nothing to choose.", "quiet"))
            self._session.load(
                control,
                partial(load_sheets, path),
                show,
                on_error=lambda error: dialog.show_error(failures.describe(error)),
            )
        dialog.ask(lambda: self._options.update({p: c.options for p, c in controls.items()}))


def load_sheets(path: Path | Query | None, progress: Progress) -> tuple[str, ...]:
    from cutline.records.read import sheets_of

    return sheets_of(path) if path else ()
