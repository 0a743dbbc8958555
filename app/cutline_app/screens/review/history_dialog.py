"""Past verdicts, newest first, to look over, revise or undo."""

import numpy as np
import pyarrow as pa
from PySide6.QtWidgets import QCheckBox, QWidget

from cutline.errors import InputError
from cutline.review.history import holding, with_names
from cutline.runs.run import Run
from cutline_app import failures
from cutline_app.screens.review.answer_bar import bind
from cutline_app.screens.review.pair_dialog import PairDialog
from cutline_app.screens.review.preferences import ReviewPreferences
from cutline_app.session import Session
from cutline_app.widgets.controls import Button, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.table import ArrowTable

_NONE = "No verdicts yet. They appear here as you decide."
_TITLES = {
    "name_l": "Record",
    "name_r": "With",
    "decision": "Verdict",
    "state": "State",
    "time": "When",
    "reviewer": "Reviewer",
    "id_l": "Id",
    "id_r": "With id",
    "how": "How",
    "queue": "Queue",
    "sequence": "Event",
    "comment": "Comment",
}


class HistoryDialog(FormDialog):
    """During a blind review it lists the analyst's own verdicts only."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        run: Run,
        preferences: ReviewPreferences,
        *,
        blind: bool,
    ) -> None:
        intro = "A revision supersedes your earlier verdict. Undo takes back a whole event."
        super().__init__(parent, "History", intro, "Revise")
        self._session, self._run, self._preferences = session, run, preferences
        self._all = self._rows = pa.table({})
        self.words = text_box(
            "Search the history", placeholder="Search names, ids and comments (/)"
        )
        self.words.textChanged.connect(self._find)
        self.table = ArrowTable("Verdicts", empty=_NONE)
        self.everyone = QCheckBox("Include other reviewers")
        self.everyone.setEnabled(not blind)
        self.body.addWidget(self.words)
        self.body.addWidget(self.table, 1)
        bind(self, "/", self.words.setFocus)
        self.buttons.insertWidget(0, self.everyone)
        self.buttons.insertWidget(2, Button("Undo this event", self._undo))
        self.cancel.setText("Close")
        self.resize(1320, 600)
        self.table.setFocus()
        self.table.row_activated.connect(self.ok.click)
        self.everyone.toggled.connect(self._load)
        self._load()

    def submit(self) -> None:
        left, right = self._value("left"), self._value("right")
        if left < 0:
            raise InputError("One of these records is no longer in the data.")
        # The verdict may have been given blind, and a revision should be as independent.
        dialog = PairDialog(
            self, self._session, self._run, (left, right), "history", self._preferences, blind=True
        )
        dialog.accepted.connect(self._load)
        dialog.open()

    def accept(self) -> None:
        """Stay open, to show the revision."""

    def _undo(self) -> None:
        self.error.clear()
        try:
            self._session.project.review.undo(self._value("sequence"))
        except failures.EXPECTED as error:
            self.show_error(failures.describe(error))
        self._session.sync()
        self._load()

    def _value(self, column: str) -> int:
        if (row := self.table.current_row()) is None:
            raise InputError("Select a verdict first.")
        return int(self._rows[column][row].as_py())

    def _load(self) -> None:
        review, run = self._session.project.review, self._run
        who = None if self.everyone.isChecked() else review.me

        def work(_: object) -> pa.Table:
            rows = review.decisions(run, everything=True, by=who)
            return with_names(review.shown(run), rows.take(np.arange(len(rows))[::-1]))

        def done(rows: pa.Table) -> None:
            self._all = rows
            self._find()

        self._session.load(self, work, done)

    def _find(self) -> None:
        rows, text = self._all, self.words.text()
        if rows.num_columns:
            self.table.empty_text = "No verdict holds those words." if len(rows) else _NONE
            self._session.load(self, lambda _: holding(rows, text), self._show, "words")

    def _show(self, rows: pa.Table) -> None:
        self._rows = rows
        self.table.set_table(rows.select(list(_TITLES)).rename_columns(list(_TITLES.values())))
        if len(rows):
            self.table.select_row(0)
