"""A drawn record above its candidates, column under column. Nothing of the model shows."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QWidget

from cutline.arrays import Ints
from cutline.quality.search_session import SearchQuestion
from cutline.review.differences import words
from cutline.review.events import Verdict
from cutline.review.shown import Shown
from cutline_app.screens.review.preferences import Place
from cutline_app.screens.review.record_table import record_table
from cutline_app.theme import colours
from cutline_app.widgets.layouts import column
from cutline_app.widgets.table import ArrowTable

_VERDICT = "Verdict"
_MARKS: dict[Verdict, str] = {"match": "✓ match", "unsure": "? unsure", "non-match": "no match"}
_LINES = 3


class _Subject(ArrowTable):
    """The drawn record. Its columns have room for the candidates' values too."""

    def __init__(self) -> None:
        super().__init__("The drawn record", sortable=False, lines=_LINES, whole=True)
        self.candidates = _Candidates(self)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(ArrowTable.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("QTableView { font-weight: 600; margin-right: 11px; }")
        self.horizontalHeader().sectionResized.connect(
            lambda column, _, width: self.candidates.setColumnWidth(column, width)
        )

    def need(self, column: int) -> float:
        return max(super().need(column), self.candidates.need(column))

    def fit(self) -> None:
        super().fit()
        self.candidates.fit()


class _Candidates(ArrowTable):
    def __init__(self, subject: ArrowTable) -> None:
        super().__init__("Candidates", sortable=False, lines=_LINES)
        self._subject = subject
        self.horizontalHeader().hide()
        self.horizontalScrollBar().valueChanged.connect(subject.horizontalScrollBar().setValue)

    def widths(self) -> list[int]:
        return [self._subject.columnWidth(column) for column in range(self.table.num_columns)]


class CandidateSheet(QWidget):
    """A candidate is no match until it is marked. Values that are the record's own are coloured."""

    marked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.question: SearchQuestion | None = None
        self.verdicts: dict[int, Verdict] = {}
        """On each record that is listed, in order."""
        self.shown: Shown
        self._place = Place()
        self.subject = _Subject()
        self.table = self.subject.candidates
        self.table.clicked.connect(self._click)
        column(self.subject, (self.table, 1), gap=4, parent=self)

    def show_question(self, question: SearchQuestion, shown: Shown, place: Place) -> None:
        self.question, self.shown, self._place = question, shown, place
        self.verdicts = dict.fromkeys(question.candidates.tolist(), "non-match")
        record = record_table(shown, np.array([question.record]), place, {})
        theme = colours()

        def alike(own: str, value: str) -> str | None:
            return theme.green if sorted(words(value)) == sorted(words(own)) else None

        self.table.rows.tints = {
            name: partial(alike, values[0]) for name, values in record.to_pydict().items()
        } | {_VERDICT: lambda mark: theme.muted if mark == _MARKS["non-match"] else theme.blue}
        self._fill(0)

    def show_looked_up(self, records: Ints) -> None:
        """Put these first, in the place of those looked up before that were not marked."""
        assert self.question is not None
        own = set(self.question.candidates.tolist())
        kept = {r: said for r, said in self.verdicts.items() if r in own or said != "non-match"}
        self.verdicts = {**dict.fromkeys(records.tolist(), "non-match"), **kept}
        self._fill(0)

    def answer(self) -> tuple[Ints, list[Verdict]]:
        """The verdicts to record. A record that was only looked up needs a mark to have one."""
        assert self.question is not None
        own = set(self.question.candidates.tolist())
        said = {r: mark for r, mark in self.verdicts.items() if r in own or mark != "non-match"}
        return np.array(list(said)), list(said.values())

    def toggle(self, verdict: Verdict) -> None:
        if (row := self.table.current_row()) is not None:
            record = list(self.verdicts)[row]
            self.verdicts[record] = "non-match" if self.verdicts[record] == verdict else verdict
            self._fill(row)

    def _click(self, index: QModelIndex) -> None:
        if index.column() == 0:
            self.toggle("match")

    def _fill(self, row: int) -> None:
        assert self.question is not None
        bars = self.table.horizontalScrollBar(), self.table.verticalScrollBar()
        scrolled, marks = [bar.value() for bar in bars], [_MARKS[v] for v in self.verdicts.values()]
        records = np.array([self.question.record, *self.verdicts])
        table = record_table(self.shown, records, self._place, {_VERDICT: ["", *marks]})
        self.table.set_table(table[1:])
        self.subject.set_table(table[:1])
        for bar, value in zip(bars, scrolled, strict=True):
            bar.setValue(value)
        self.table.select_row(row)
        self.marked.emit()
