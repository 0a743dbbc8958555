"""Small charts of one comparison's levels, and helpers that the panels' charts share."""

from collections.abc import Sequence
from math import ceil, floor, log10

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from cutline.arrays import Floats
from cutline.engine.model.model import LevelFit
from cutline_app import formatting
from cutline_app.charts.plot import Plot, pen
from cutline_app.theme import colours

_LABEL_WIDTH = 120


def line(
    plot: Plot,
    x: Sequence[float] | Floats,
    y: Sequence[float] | Floats,
    colour: str,
    name: str | None = None,
    *,
    dashed: bool = False,
    symbol: str | None = None,
) -> None:
    plot.plot(
        np.asarray(x, float),
        np.asarray(y, float),
        pen=pen(colour, dashed=dashed),
        name=name,
        connect="finite",
        symbol=None if np.isnan(y).all() else symbol,
        symbolSize=7,
        symbolBrush=colour,
        symbolPen=None,
    )


def decades(low: float, high: float, most: int = 5) -> list[tuple[float, str]]:
    """Ticks for an axis of log10 values."""
    powers = range(ceil(high), floor(low) - 1, -max(1, ceil((high - low) / most)))
    return [(power, f"{10**power:,}" if power >= 0 else f"{10.0**power:g}") for power in powers]


def whole_ticks(last: int) -> list[tuple[float, str]]:
    return [(n, str(n)) for n in range(1, last + 1, ceil(last / 12) or 1)]


class LevelChart(Plot):
    """A row for each level, the strongest at the top."""

    def __init__(self, name: str, x_label: str) -> None:
        super().__init__(name, x_label)
        self.labels: list[str] = []
        """As shown: long titles are cut where that leaves most of them distinct."""
        self.plotItem.invertY(True)
        self.plotItem.getAxis("left").setWidth(_LABEL_WIDTH + 12)
        self.plotItem.getAxis("left").setStyle(hideOverlappingLabels=False)

    def _start(self, titles: Sequence[str]) -> None:
        self.plotItem.clear()
        fit, modes = self.fontMetrics().elidedText, Qt.TextElideMode
        cut = (
            [fit(title, mode, _LABEL_WIDTH) for title in titles]
            for mode in (modes.ElideRight, modes.ElideMiddle)
        )
        self.labels = max(cut, key=lambda labels: len(set(labels)))
        self.set_ticks("left", list(enumerate(self.labels)))
        self.plotItem.setYRange(-0.6, len(titles) - 0.4, padding=0)


class WeightBars(LevelChart):
    def __init__(self) -> None:
        super().__init__("Weight of each level", "log2(m/u), in bits")

    def show_levels(self, titles: Sequence[str], fits: Sequence[LevelFit]) -> None:
        self._start(titles)
        weights, theme = np.array([fit.weight for fit in fits]), colours()
        self.addItem(
            pg.BarGraphItem(
                x0=np.minimum(weights, 0),
                x1=np.maximum(weights, 0),
                y=np.arange(len(fits)),
                height=0.66,
                brushes=[theme.blue if weight >= 0 else theme.orange for weight in weights],
                pen=pg.mkPen(None),
            )
        )
        for n, weight in enumerate(weights):
            self.add_text(formatting.number(weight, signed=True), max(weight, 0), n)
        told = zip(titles, weights.tolist(), strict=True)
        self.describe("; ".join(f"{t}: {formatting.bits(w, signed=True)}" for t, w in told))
        low, high = min(weights.min(), 0), max(weights.max(), 1)
        self.plotItem.setXRange(low, high + 0.22 * (high - low), padding=0.02)


class ChanceDots(LevelChart):
    """m and u on a log scale, where the distance between them is the weight."""

    def __init__(self) -> None:
        super().__init__("m and u of each level", "chance of the level (log scale)")

    def show_levels(self, titles: Sequence[str], fits: Sequence[LevelFit]) -> None:
        self._start(titles)
        theme, rows = colours(), np.arange(len(fits))
        m, u = np.array([(log10(fit.m.value), log10(fit.u.value)) for fit in fits]).T
        self.plot(np.ravel([m, u], "F"), rows.repeat(2), connect="pairs", pen=pen(theme.grey))
        for values, colour, symbol in ((m, theme.blue, "o"), (u, theme.orange, "s")):
            self.addItem(
                pg.ScatterPlotItem(values, rows, symbol=symbol, size=9, brush=colour, pen=None)
            )
        told = zip(titles, fits, strict=True)
        self.describe("; ".join(f"{t}: m {f.m.value:.3g}, u {f.u.value:.3g}" for t, f in told))
        low = min(m.min(), u.min(), -1.0)
        self.set_ticks("bottom", decades(low, 0, 3))
        self.plotItem.setXRange(low, 0, padding=0.06)
