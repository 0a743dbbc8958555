"""The project's context columns, and what makes a household."""

from collections.abc import Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from cutline.review.shown import Shown
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import FormDialog

_INTRO = (
    "Review, its searches and exported queues show the compared columns and the context. "
    "This choice holds for everybody in the project, and goes in the audit log."
)


class ColumnList(QListWidget):
    def __init__(self, names: list[str], ticked: Collection[str]) -> None:
        super().__init__()
        for name in names:
            state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
            QListWidgetItem(name, self).setCheckState(state)
        self.setCurrentRow(0)
        self.setFixedHeight(170 if names else 30)

    def names(self, *, ticked: bool) -> list[str]:
        items = map(self.item, range(self.count()))
        return [i.text() for i in items if (i.checkState() == Qt.CheckState.Checked) == ticked]


class ContextDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, shown: Shown) -> None:
        super().__init__(parent, "Context columns and households", _INTRO, "Save")
        self._session, self._run = session, shown.run
        columns = shown.run.records.columns
        others = [name for name in columns if name not in shown.compared]
        hint = "" if others else "The model compares every column."
        self.context = self.add("Also show", ColumnList(others, shown.context), hint)
        self.context.setEnabled(bool(others))
        self.household = self.add(
            "A household shares",
            ColumnList(columns, shown.household),
            "An address, or a household's number. Tick none to show no households.",
        )
        self.buttons.insertWidget(0, Button("Use the usual columns", self._reset))

    def submit(self) -> None:
        show, hide = (self.context.names(ticked=ticked) for ticked in (True, False))
        household = self.household.names(ticked=True)
        self._session.project.review.change_context(self._run, show, hide, household)
        self._session.sync()

    def _reset(self) -> None:
        with self._session.guard():
            self._session.project.review.reset_context()
        self.accept()
