"""Every rate for the result and for the pairs; F1, MCC and calibration."""

from cutline.quality.assessment import Assessment
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.screens.thresholds.headline import Headline
from cutline_app.screens.thresholds.panel import ThresholdsPanel
from cutline_app.screens.thresholds.plots import CalibrationPlot, RatePlot, Series
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.layouts import column, row
from cutline_app.widgets.table import ArrowTable

_ROWS, _MOST_ROWS = 8, 12
"""The table grows by a row for each pass, as far as the charts can spare."""


class ResultsTab(ThresholdsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = ArrowTable("Results", sortable=False)
        self._fit_table(_ROWS)
        self.rates = RatePlot("F1 and MCC by threshold")
        self.rates.dragged.connect(session.set_thresholds)
        self.calibration = CalibrationPlot()
        self._cards = (
            Card("Results at these thresholds", self.table),
            Card("F1 and MCC among kept pairs", (self.rates, 1)),
            Card("Calibration", (self.calibration, 1)),
        )
        column(self._cards[0], (row((self._cards[1], 3), (self._cards[2], 2)), 1), parent=self)
        self._shown: tuple[Snapshot, Thresholds, Headline] | None = None

    def fill(self, snapshot: Snapshot) -> None:
        theme, found, claimed = colours(), snapshot.figures.curve.rates, snapshot.claim.curve.rates
        f1 = Series("F1", theme.blue, found.f1, claimed.f1)
        self.rates.fill(snapshot, [f1, Series("MCC", theme.orange, found.mcc, claimed.mcc)])
        self.calibration.fill(snapshot)
        sampled = snapshot.figures.basis == "sample"
        self._cards[0].hint.setText(snapshot.source + (", with 95% intervals" if sampled else ""))
        self._cards[1].hint.setText(snapshot.chart_source)
        self._cards[2].hint.setText(snapshot.source)

    def follow(self, snapshot: Snapshot, thresholds: Thresholds) -> None:
        self.rates.set_thresholds(thresholds)

    def show_headline(self, headline: Headline) -> None:
        snapshot, thresholds = self.snapshot, self.session.thresholds
        if self._shown == (snapshot, thresholds, headline):
            return
        self._shown, left = (snapshot, thresholds, headline), snapshot.to_review(thresholds)
        work = snapshot.time_for(left) if left else "none to do"
        results: dict[str, Assessment] = {
            "The result, by entity": headline.quality,
            "Accepted pairs": snapshot.assess(thresholds.accept),
            f"Pairs after review ({work})": snapshot.figures.after_review(thresholds),
        }
        if snapshot.figures.basis != "model":
            results["The model’s claim"] = snapshot.claim.assess(thresholds.accept)
        names = list(headline.quality.rates())
        columns = {" ": ["Pairs put together", *names]}
        for title, found in results.items():
            rates = found.rates()
            cells = (str(rates.get(name, "")) for name in names)
            columns[title] = [formatting.count(found.accepted), *cells]
        self.table.set_table(columns)
        self._fit_table(len(names) + 1)

    def _fit_table(self, rows: int) -> None:
        self.table.verticalHeader().setDefaultSectionSize(24)
        heading = self.table.horizontalHeader().sizeHint().height() + 2 * self.table.frameWidth()
        self.table.setFixedHeight(max(heading, 32) + 24 * min(max(rows, _ROWS), _MOST_ROWS))
