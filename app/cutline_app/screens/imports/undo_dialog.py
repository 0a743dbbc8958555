"""Taking back a whole import of decisions or truth."""

from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.interop.imports import PastImport
from cutline_app.session import Session
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.table import ArrowTable


class UndoDialog(FormDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        intro = "What the import replaced stands again. The log keeps the import and your reason."
        super().__init__(parent, "Undo an import", intro, "Undo")
        self._session, self._imports = session, session.project.imports
        self._standing: list[PastImport] = []
        self.table = ArrowTable("Imports", empty="No import of decisions or truth is in force.")
        self.table.setMinimumHeight(200)
        self.body.insertWidget(0, self.table, 1)
        self.reason = self.add("Reason", text_box("", placeholder="It goes in the audit log"))
        self.setMinimumWidth(760)
        session.load(self, lambda _: self._imports.standing(), self._show)

    def submit(self) -> None:
        if (row := self.table.current_row()) is None:
            raise InputError("Select an import first.")
        event, reason = self._standing[row].event, self.reason.text()
        self.run_task(
            self._session, lambda _: self._imports.undo(event, reason), self._done, "Undoing"
        )

    def _done(self, undone: PastImport) -> None:
        self._session.sync()
        self._session.notify(f"Undid {undone.what}.")

    def _show(self, standing: list[PastImport]) -> None:
        self._standing = standing
        self.table.set_table(
            {
                "Event": [past.event for past in standing],
                "When": [past.time for past in standing],
                "Imported by": [past.importer for past in standing],
                "What": [past.what for past in standing],
            }
        )
        if standing:
            self.table.select_row(0)
