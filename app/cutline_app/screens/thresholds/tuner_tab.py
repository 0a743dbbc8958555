"""The tuner: the threshold with the best MCC or F1, with its counts and rates."""

from typing import Literal

import numpy as np
from PySide6.QtWidgets import QCheckBox

from cutline.arrays import Floats
from cutline.engine.scoring.pairs import probability
from cutline.quality.tuning import Metric, Tuned, even_grid, probability_grid
from cutline.thresholds import Thresholds
from cutline_app import failures, formatting
from cutline_app.evidence_text import threshold
from cutline_app.screens.thresholds.controls import BitsBox, labelled
from cutline_app.screens.thresholds.panel import ThresholdsPanel
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button, Choice, number_box
from cutline_app.widgets.layouts import STRETCH, column, holder, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

Grid = Literal["all", "probability", "even"]
_GRIDS: dict[str, Grid] = {
    "every weight": "all",
    "probabilities 0.01 to 0.99": "probability",
    "even steps": "even",
}


class TunerTab(ThresholdsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._metric: Choice[Metric] = Choice("Maximise", {"MCC": "mcc", "F1": "f1"})
        self._grid = Choice("Thresholds to try", _GRIDS)
        self._steps = (BitsBox("From", -10), BitsBox("To", 20), BitsBox("Step", 1))
        self._steps_row = holder(row(*map(labelled, self._steps)))
        self._share = number_box("Match share in the real data", 0, 0, 99.9, digits=4, suffix="%")
        self._share.setSpecialValueText("as in these pairs")
        self._all_pairs = QCheckBox("Count all pairs of records, not only the kept ones")
        choices = map(labelled, (self._metric, self._share, self._grid))
        settings = Card("Tune", row(*choices, self._steps_row, STRETCH), self._all_pairs)

        self._best, self._note = Label("", "large"), Label("", "muted", wrap=True)
        self._use = Button("Use this threshold", self._apply, "primary")
        self.counts = ArrowTable("Counts", sortable=False, stretch=" ", empty="")
        self.rates = ArrowTable("Rates", sortable=False, stretch="Rate", empty="")
        tables = row((self.counts, 3), (self.rates, 2), gap=32)
        self._result = Card("Best threshold", row(self._best, STRETCH, self._use), self._note)
        self._result.add((tables, 1))
        column(settings, (self._result, 1), parent=self)
        self._threshold = 0.0
        for choice in (self._metric, self._grid):
            choice.currentIndexChanged.connect(self._tune)
        for box in (*self._steps, self._share):
            box.valueChanged.connect(self._tune)
        self._all_pairs.toggled.connect(self._tune)

    def fill(self, snapshot: Snapshot) -> None:
        self._all_pairs.setVisible(snapshot.figures.basis == "truth")
        self._result.hint.setText(snapshot.source)
        self._tune()

    def _tune(self) -> None:
        quality, snapshot, kind = self.session.project.quality, self.snapshot, self._grid.value
        metric, share = self._metric.value, self._share.value() / 100 or None
        steps = [box.value() for box in self._steps]
        all_pairs = self._all_pairs.isChecked() and snapshot.figures.basis == "truth"
        self._steps_row.setVisible(kind == "even")

        def grid() -> Floats | None:
            if kind == "probability":
                return probability_grid(snapshot.run.model.even_odds)
            return even_grid(*steps) if kind == "even" else None

        self._use.setEnabled(False)
        self.session.load(
            self,
            lambda _: quality.tune(metric, grid(), share, all_pairs),
            self._show,
            on_error=self._refuse,
        )

    def _show(self, tuned: Tuned) -> None:
        self._threshold = self.snapshot.figures.roundest(tuned.threshold)
        self._use.setEnabled(True)
        self._best.setText(f"Accept from {threshold(self._threshold)}")
        chance = probability(np.array(tuned.threshold - self.snapshot.run.model.even_odds))
        note = f"That is a match probability of {chance:.4g}. A tie goes to the lower threshold."
        if tuned.non_match_weight != 1:
            note += f" In the rates, each non-match counts {tuned.non_match_weight:,.4g} times."
        self._note.setText(note)
        self.counts.set_table(
            {
                " ": ["Matches (TP, FN)", "Non-matches (FP, TN)"],
                "Linked": [round(tuned.tp), round(tuned.fp)],
                "Not linked": [round(tuned.fn), round(tuned.tn)],
            }
        )
        linked, matches = tuned.tp + tuned.fp, tuned.tp + tuned.fn
        rates = {
            "Accuracy": tuned.accuracy,
            "Precision": tuned.precision if linked else None,
            "Recall": tuned.recall if matches else None,
            "F1": tuned.f1 if linked + matches else None,
            "MCC": tuned.mcc
            if linked and matches and tuned.tn + tuned.fp and tuned.tn + tuned.fn
            else None,
        }
        values = [formatting.percent(rate, 2) for rate in rates.values()]
        self.rates.set_table({"Rate": list(rates), "Value": values})

    def _refuse(self, error: BaseException) -> None:
        self._best.setText(formatting.DASH)
        self._note.setText(failures.describe(error))
        for table in (self.counts, self.rates):
            table.set_table({})

    def _apply(self) -> None:
        self.session.set_thresholds(Thresholds.of(self._threshold))
