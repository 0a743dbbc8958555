"""The project's context columns, and what makes a household."""

from PySide6.QtWidgets import QWidget

from cutline.review.shown import Shown
from cutline_app.session import Session
from cutline_app.widgets.controls import Button
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.forms import TickList

_INTRO = (
    "Review, its searches and exported queues show the compared columns and the context. "
    "This choice holds for everybody in the project, and goes in the audit log."
)


class ContextDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, shown: Shown) -> None:
        super().__init__(parent, "Context columns and households", _INTRO, "Save")
        self._session, self._run = session, shown.run
        columns = shown.run.records.columns
        others = [name for name in columns if name not in shown.compared]
        hint = "" if others else "The model compares every column."
        self.context = self.add("Also show", TickList(others, shown.context), hint)
        self.context.setEnabled(bool(others))
        self.household = self.add(
            "A household shares",
            TickList(columns, shown.household),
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
