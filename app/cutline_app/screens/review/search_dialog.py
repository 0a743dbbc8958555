"""Searching all records for a missed match."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from PySide6.QtWidgets import QWidget

from cutline.review.search import MOST_RANKED, Search, SearchHits
from cutline.review.state import OUTCOMES
from cutline.runs.run import Run
from cutline_app import formatting
from cutline_app.screens.review.pair_dialog import PairDialog
from cutline_app.screens.review.preferences import ReviewPreferences
from cutline_app.screens.review.record_table import record_table
from cutline_app.session import Session
from cutline_app.widgets.controls import Button, Choice, text_box
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.record_text import record_name
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import ElidedLabel, Label


class SearchDialog(FormDialog):
    """Results follow the typing. Opening one compares it with the record searched for."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        run: Run,
        search: Search,
        records: Sequence[int],
        preferences: ReviewPreferences,
    ) -> None:
        super().__init__(parent, "Search all records", ok="Compare and decide")
        self._session, self._run, self._search = session, run, search
        self._preferences, self._records = preferences, list(records)
        self._found = SearchHits(np.empty(0, np.int64), None, 0)
        self.words = self.add(
            "Holding", text_box("", placeholder="Any words or parts of words, in any file")
        )
        self.like: Choice[int | None] = self.add("A match for", Choice(""))
        self.subject = self.add("", ElidedLabel("", "quiet"))
        self.results = ArrowTable(
            "Records found",
            formats={"Weight": self._weight},
            empty="No record to show. Type part of a name, a date or an id.",
        )
        self.summary = Label("", "muted")
        self.body.addWidget(self.results, 1)
        self.buttons.insertWidget(0, self.summary)
        self.buttons.insertWidget(2, Button("Find matches for this record", self._search_from))
        self.cancel.setText("Close")
        self.resize(1180, 600)
        self.words.textChanged.connect(self._find)
        self.like.activated.connect(self._find)
        self.results.row_activated.connect(self.accept)
        self._list_records()

    def accept(self) -> None:
        """Stay open: a record may have several missed matches."""
        chosen, like = self._chosen(), self.like.value
        if chosen is None or like is None or not self._search.may_pair(like, np.array(chosen)):
            self._search_from()
            return
        pair = (like, chosen)
        dialog = PairDialog(self, self._session, self._run, pair, "lookup", self._preferences)
        dialog.accepted.connect(self._find)
        dialog.open()

    def _weight(self, bits: float) -> str:
        return "same file" if np.isnan(bits) else formatting.weight(bits, self._run.model.even_odds)

    def _chosen(self) -> int | None:
        found = self._found.records
        return int(found[self.results.current_row() or 0]) if len(found) else None

    def _search_from(self) -> None:
        if (chosen := self._chosen()) is not None:
            self._records = [chosen, *(record for record in self._records if record != chosen)]
            self.words.clear()
            self._list_records()

    def _list_records(self) -> None:
        named = {record_name(self._run, record): record for record in self._records}
        self.like.set_options({**named, "No record: search by text alone": None})
        self.like.setCurrentIndex(0)
        self._find()

    def _find(self) -> None:
        run, review, text, like = (
            self._run,
            self._session.project.review,
            self.words.text(),
            self.like.value,
        )
        place = self._preferences.place(self._session.project.folder)
        row = {} if like is None else self._search.shown.records.row(like)
        self.subject.setText(" · ".join(filter(None, row.values()))[:400])

        def work(_: object) -> tuple[SearchHits, pa.Table]:
            found = self._search.look_up(text, like)
            front: dict[str, object] = {} if found.weights is None else {"Weight": found.weights}
            if like is not None:
                outcomes = review.outcomes(run, found.records, np.array(like))
                front["Decided"] = pa.array([*OUTCOMES, ""]).take(outcomes % (len(OUTCOMES) + 1))
            return found, record_table(self._search.shown, found.records, place, front)

        self._session.load(self, work, self._show, "search")

    def _show(self, result: tuple[SearchHits, pa.Table]) -> None:
        self._found, table = result
        self.results.set_table(table)
        total = self._found.total
        summary = f"{min(len(table), total):,} of {formatting.plural(total, 'record')} found"
        summary += ", then the nearest spellings" * (len(table) > total)
        if not self.words.text().strip():
            summary = "The likeliest matches among all records" if len(table) else ""
        elif len(table) and not self._found.total:
            summary = "No record holds every word. These come nearest"
        if self._found.total > MOST_RANKED:
            summary += ": too many to rank them all, so type more"
        self.summary.setText(summary)
