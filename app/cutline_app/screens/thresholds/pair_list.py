"""The pairs in one bar of the histogram."""

from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
from PySide6.QtWidgets import QWidget

from cutline.arrays import Ints
from cutline.review.queues import listed
from cutline_app import formatting
from cutline_app.model_formats import FORMATS
from cutline_app.screens.review.record_table import kept_pair_table
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.widgets.controls import Choice
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.table import ArrowTable

_MOST_LISTED = 5_000


class PairListDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, snapshot: Snapshot, bar: int) -> None:
        super().__init__(parent, "Pairs by weight", "Loading…", "Open in Review")
        self._session, self._run, self._bars = session, snapshot.run, snapshot.bars
        edges = [f"{edge:g}".replace("-", "−") for edge in snapshot.bars.edges]
        names = [f"{low} to {high} bits" for low, high in pairwise(edges)]
        if snapshot.bars.keyed:
            names[-1] = "the matchkeys"
        ranges = {name: bar for bar, name in enumerate(names)}
        self._bar = self.add("Weights", Choice("Weights", ranges))
        self._bar.choose(bar)
        self._bar.currentIndexChanged.connect(self._load)
        weight = partial(formatting.weight, even_odds=self._run.model.even_odds)
        formats = FORMATS | {"Weight": weight}
        self.table = ArrowTable(
            "Pairs",
            formats=formats,
            lines=2,
            empty="No pair has such a weight. Choose another range.",
        )
        self.table.row_activated.connect(self.ok.click)
        self.body.addWidget(self.table, 1)
        self.cancel.setText("Close")
        self._listed: Ints = np.zeros(0, np.int64)
        self.resize(1180, 600)
        self._load()

    def submit(self) -> None:
        chosen = self.table.current_row()
        rows = np.arange(*self._span())
        if chosen is not None:
            rows = np.roll(rows, rows[0] - self._listed[chosen])
        run, title = self._run, f"Pairs from {self._bar.currentText()}"
        review = self._session.project.review
        queue = listed(review, run, run.pairs.left[rows], run.pairs.right[rows], title)
        self._session.go_to("review", queue)

    def _span(self) -> tuple[int, int]:
        return int(self._bars.rows[self._bar.value]), int(self._bars.rows[self._bar.value + 1])

    def _load(self) -> None:
        start, stop = self._span()
        count, shown = (
            min(stop - start, _MOST_LISTED),
            self._session.project.review.shown(self._run),
        )
        rows = start + np.arange(count) * (stop - start) // max(count, 1)

        def show(table: pa.Table) -> None:
            self._listed = rows
            self.table.set_table(table)
            self.ok.setEnabled(count > 0)
            part = f"; {count:,} of them are listed, evenly spaced" if count < stop - start else ""
            self.intro.setText(
                f"{formatting.plural(stop - start, 'pair')}{part}. "
                "Where the two records differ, a field shows both values."
            )

        self.ok.setEnabled(False)
        self._session.load(self, lambda _: kept_pair_table(shown, rows), show)
