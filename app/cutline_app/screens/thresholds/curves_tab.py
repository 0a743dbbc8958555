"""The first tab: the histogram, and precision and recall."""

import numpy as np

from cutline.thresholds import Thresholds
from cutline_app.screens.thresholds.histogram import Histogram
from cutline_app.screens.thresholds.pair_list import PairListDialog
from cutline_app.screens.thresholds.panel import ThresholdsPanel
from cutline_app.screens.thresholds.plots import RatePlot, Series, TradeOffPlot
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.theme import colours
from cutline_app.widgets.cards import Card
from cutline_app.widgets.controls import Button
from cutline_app.widgets.layouts import column, row


class CurvesTab(ThresholdsPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.histogram = Histogram()
        self.rates = RatePlot("Precision and recall by threshold")
        self.trade_off = TradeOffPlot()
        weights = Card(
            "Weight distribution",
            (self.histogram, 1),
            hint="drag a line; click a bar for its pairs",
        )
        weights.header.addWidget(Button("List pairs…", self._list_at_accept, "link"))
        self._cards = (
            Card("Precision and recall by threshold", (self.rates, 1)),
            Card("Precision against recall", (self.trade_off, 1)),
        )
        column((weights, 1), (row((self._cards[0], 3), (self._cards[1], 2)), 1), parent=self)
        for plot in (self.histogram, self.rates):
            plot.dragged.connect(session.set_thresholds)
        self.histogram.clicked.connect(self._list_pairs)

    def fill(self, snapshot: Snapshot) -> None:
        theme, found, claimed = colours(), snapshot.figures.curve.rates, snapshot.claim.curve.rates
        self.histogram.fill(snapshot)
        self.trade_off.fill(snapshot)
        self.rates.fill(
            snapshot,
            [
                Series("precision", theme.blue, found.precision, claimed.precision),
                Series("recall (kept pairs)", theme.orange, found.recall, claimed.recall),
            ],
        )
        self._cards[0].hint.setText(snapshot.chart_source)

    def follow(self, snapshot: Snapshot, thresholds: Thresholds) -> None:
        self.histogram.set_thresholds(thresholds)
        self.rates.set_thresholds(thresholds)
        self.trade_off.mark(found := snapshot.assess(thresholds.accept))
        self._cards[1].hint.setText(f"{found.accepted:,} pairs, before grouping")

    def _list_at_accept(self) -> None:
        self._list_pairs(self.session.thresholds.accept)

    def _list_pairs(self, weight: float) -> None:
        bar = int(np.searchsorted(self.snapshot.bars.edges[1:-1], weight, side="right"))
        PairListDialog(self, self.session, self.snapshot, bar).open()
