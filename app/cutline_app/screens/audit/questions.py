"""An auditor's question. Its dialog stays open, so that it can be asked again."""

from datetime import timedelta

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLayout, QWidget

from cutline.governance.in_force import in_force_at
from cutline_app.screens.audit.filters import day_box, midnight
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, add, clear, column, scrolling
from cutline_app.widgets.text import Label


def facts(rows: list[tuple[str, str]]) -> QLayout:
    layout = QFormLayout(horizontalSpacing=18, verticalSpacing=6)
    for label, value in rows:
        name = Label(label, "quiet")
        name.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout.addRow(name, Label(value, wrap=True, selectable=True))
    return layout


class Question(FormDialog):
    """A form with room for its answer."""

    def __init__(self, parent: QWidget, title: str, intro: str, ok: str) -> None:
        super().__init__(parent, title, intro, ok)
        self.answer = column()
        self.page = scrolling(self.answer)
        self.body.addWidget(self.page, 1)
        self.cancel.setText("Close")
        self.resize(720, 600)


class InForceDialog(Question):
    def __init__(self, parent: QWidget, session: Session) -> None:
        intro = "The answer is for the end of the day, and comes from replaying the log up to it."
        super().__init__(parent, "What was in force on this date?", intro, "Show")
        self._governance = session.project.governance
        self.day = self.add("Date", day_box("Date"))
        self.day.setMaximumWidth(170)
        self.day.dateChanged.connect(self._show)
        self.ok.on_click = self._show
        self._show()

    def _show(self) -> None:
        self.day.interpretText()
        rows = in_force_at(self._governance, midnight(self.day, 1) - timedelta(microseconds=1))
        clear(self.answer)
        add(self.answer, Card("", facts(rows)), STRETCH)
