"""The auditor's two questions. Each dialog stays open, so that it can be asked again."""

from datetime import timedelta

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLayout, QWidget

from cutline.errors import InputError
from cutline.governance.in_force import in_force_at
from cutline.releases.why import Answer, PathStep
from cutline_app import failures, formatting
from cutline_app.screens.audit.filters import day_box, midnight
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner, BannerTone, Card
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, add, clear, column, scrolling
from cutline_app.widgets.text import Label


def _facts(rows: list[tuple[str, str]]) -> QLayout:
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
        self.body.addWidget(scrolling(self.answer), 1)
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
        facts = in_force_at(self._governance, midnight(self.day, 1) - timedelta(microseconds=1))
        clear(self.answer)
        add(self.answer, Card("", _facts(facts)), STRETCH)


class WhyDialog(Question):
    def __init__(self, parent: QWidget, session: Session) -> None:
        intro = "Give each record’s id. Where two sources share an id, write source:id."
        super().__init__(parent, "Why are these two records linked?", intro, "Explain")
        self._session, self._exports = session, session.project.exports
        self.first = self.add("First record", text_box(""))
        self.second = self.add("Second record", text_box(""))
        past: dict[str, int | None] = {
            f"Release {event.sequence}, {formatting.when(event.time)}": event.sequence
            for event in reversed(self._exports.releases.history())
        }
        self.release = self.add("In", Choice("In", {"The present result": None} | past))
        self.ok.on_click = self._ask

    def _ask(self) -> None:
        ids, release = (self.first.text().strip(), self.second.text().strip()), self.release.value
        self.error.clear()
        clear(self.answer)
        if not all(ids):
            self._fail(InputError("Type the ids of both records."))
            return
        add(self.answer, Label("Following the links…", "quiet"), STRETCH)
        self._session.load(
            self, lambda _: self._exports.why(*ids, release), self._show, on_error=self._fail
        )

    def _fail(self, error: BaseException) -> None:
        clear(self.answer)
        self.show_error(failures.describe(error))

    def _show(self, answer: Answer) -> None:
        clear(self.answer)
        tone: BannerTone = "success" if answer.linked else "info"
        verdict = Banner(answer.authority, tone, lead=answer.verdict)
        add(self.answer, verdict, *map(_step, answer.steps), STRETCH)


def _step(step: PathStep) -> Card:
    terms = [(name, formatting.bits(bits, signed=True)) for name, bits in step.terms]
    return Card(f"{step.left} and {step.right}", Label(step.basis, wrap=True), _facts(terms))
