"""How to read a file of records to look up, and how many entities to give for each."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from cutline.progress import Progress
from cutline.records.database import Query
from cutline.records.records import Records
from cutline.register.lookup import TOP, Found, Lookup
from cutline_app.screens.data.rows_dialog import RowsDialog
from cutline_app.session import Session
from cutline_app.widgets.controls import count_box

Question = Callable[[Lookup, str | None, Progress], Found]
"""Given the look-up, and the source that the records are new to."""


class LookupFileDialog(RowsDialog):
    def __init__(
        self,
        session: Session,
        parent: QWidget,
        records: Records,
        path: Path | Query,
        ask: Callable[[Question], object],
    ) -> None:
        super().__init__(session, parent, "Look up a file", "", "keeper", records)
        self._ask = ask
        self.add_file("Records")
        self._top = self.add("Best entities", count_box("", TOP, 1, 100, suffix=" for each record"))
        self.add_preview()
        self.ok.setText("Look up")
        self.file.set([path])

    def submit(self) -> None:
        path, top, ids, options = self.chosen(), self._top.value(), self.id.value, self.options
        self._ask(
            lambda lookup, source, progress: lookup.find(
                path, top, source=source, id_column=ids, options=options, progress=progress
            )
        )
