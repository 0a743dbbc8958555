"""A form field that holds chosen files."""

from collections.abc import Sequence
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cutline.records.database import Query
from cutline_app.screens.data.database import ask_for_query
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import choose_file, choose_files, choose_folder
from cutline_app.widgets.layouts import row
from cutline_app.widgets.reading_options import TABLE_FILES
from cutline_app.widgets.text import ElidedLabel, restyle

Other = TypeVar("Other", bound=Path | Query)


class _Chooser(QWidget, Generic[Other]):
    """`what` completes "Choose …", and `empty` stands in while nothing is chosen."""

    changed = Signal()

    def __init__(self, what: str, kinds: str, empty: str, *, several: bool = False) -> None:
        super().__init__()
        self.paths: list[Path | Other] = []
        self._title, self._kinds, self._empty = f"Choose {what}", kinds, empty
        self._several = several
        self._names = ElidedLabel(empty, "quiet")
        self._clear = Button("Remove", lambda: self.set([]), "link")
        self._clear.setAccessibleName(f"Remove {what}")
        choose = Button("Choose…", self._choose)
        choose.setAccessibleName(self._title)
        self._row = layout = row(choose, gap=8, parent=self)
        layout.addWidget(self._names, 1)
        layout.addWidget(self._clear)
        self._clear.hide()
        self.setFocusProxy(choose)

    @property
    def path(self) -> Path | Other | None:
        return self.paths[0] if self.paths else None

    def set(self, paths: Sequence[Path | Other]) -> None:
        self.paths = list(paths)
        self._names.setText(", ".join(path.name for path in paths) or self._empty)
        restyle(self._names, "role", "body" if paths else "quiet")
        self._clear.setVisible(bool(paths))
        self.changed.emit()

    def _add(self, more: Sequence[Path | Other]) -> None:
        """Adding to the list lets the sources be chosen in order, and from several folders."""
        self.set(list(dict.fromkeys([*self.paths, *more])) if self._several else more)

    def _choose(self) -> None:
        if self._several:
            if more := choose_files(self, self._title, self._kinds):
                self._add(more)
        elif path := choose_file(self, self._title, self._kinds):
            self.set([path])


class FileBox(_Chooser[Path]):
    """Holds files only."""


class TableBox(_Chooser[Query]):
    """Holds tables, in files, in folders of Parquet parts or in a database."""

    def __init__(self, what: str, empty: str, *, several: bool = False) -> None:
        super().__init__(what, TABLE_FILES, empty, several=several)
        folder = Button("Folder…", self._choose_folder, tip="A folder of Parquet parts")
        folder.setAccessibleName(f"Choose a folder of {what}")
        database = Button("Database…", self._ask_for_query)
        database.setAccessibleName(f"Read {what} from a database")
        for button in (folder, database):
            self._row.insertWidget(self._row.indexOf(self._names), button)

    def _choose_folder(self) -> None:
        if path := choose_folder(self, self._title):
            self._add([path])

    def _ask_for_query(self) -> None:
        ask_for_query(self, lambda query: self._add([query]), self.paths)
