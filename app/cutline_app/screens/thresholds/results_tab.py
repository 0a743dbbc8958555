"""Every rate for the pairs, after review and for the entities; F1, MCC and calibration."""

from PySide6.QtCore import QTimer

from cutline.quality.assessment import Assessment
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.screens.thresholds.panel import ThresholdsPanel
from cutline_app.screens.thresholds.plots import CalibrationPlot, RatePlot, Series
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.layouts import column, row
from cutline_app.widgets.table import ArrowTable

_SETTLE = 150
"""Milliseconds without a move before the table, which needs the entities, is made again."""


class ResultsTab(ThresholdsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = ArrowTable("Results", sortable=False)
        self.table.setFixedHeight(176)
        self.rates = RatePlot("F1 and MCC by threshold")
        self.rates.dragged.connect(session.set_thresholds)
        self.calibration = CalibrationPlot()
        self._cards = (
            Card("Results at these thresholds", self.table),
            Card("F1 and MCC by threshold", (self.rates, 1)),
            Card("Calibration", (self.calibration, 1)),
        )
        column(self._cards[0], (row((self._cards[1], 3), (self._cards[2], 2)), 1), parent=self)
        self._settled = QTimer(self, singleShot=True, interval=_SETTLE)
        self._settled.timeout.connect(self._assess)

    def fill(self, snapshot: Snapshot) -> None:
        theme, found, claimed = colours(), snapshot.figures.curve.rates, snapshot.claim.curve.rates
        f1 = Series("F1", theme.blue, found.f1, claimed.f1)
        self.rates.fill(snapshot, [f1, Series("MCC", theme.orange, found.mcc, claimed.mcc)])
        self.calibration.fill(snapshot)
        sampled = snapshot.figures.basis == "sample"
        self._cards[0].hint.setText(snapshot.source + (", with 95% intervals" if sampled else ""))
        self._cards[1].hint.setText(snapshot.chart_source)
        self._cards[2].hint.setText(snapshot.source)
        self._assess()

    def follow(self, snapshot: Snapshot, thresholds: Thresholds) -> None:
        self.rates.set_thresholds(thresholds)
        self._settled.start()

    def _assess(self) -> None:
        snapshot, quality = self.snapshot, self.session.project.quality
        thresholds, figures = self.session.thresholds, snapshot.figures
        accept = thresholds.accept
        left = snapshot.to_review(thresholds)
        work = snapshot.time_for(left) if left else "none to do"
        results = {
            "Accepted pairs": figures.assess(accept),
            f"After review ({work})": figures.after_review(thresholds),
            "Entities as they stand": None,
        }
        if figures.basis != "model":
            results["The model’s claim"] = snapshot.claim.assess(accept)
        self._show(results)
        self.session.load(
            self,
            lambda _: quality.assess_entities(accept),
            lambda found: self._show(results | {"Entities as they stand": found}),
        )

    def _show(self, results: dict[str, Assessment | None]) -> None:
        pairs = results["Accepted pairs"]
        assert pairs is not None
        columns = {" ": ["Links", *pairs.rates()]}
        for title, found in results.items():
            columns[title] = (
                ["…"] * 6
                if found is None
                else [formatting.count(found.accepted), *map(str, found.rates().values())]
            )
        self.table.set_table(columns)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(header.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(24)
