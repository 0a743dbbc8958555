"""Rates against the threshold, precision against recall, and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from cutline.arrays import Floats
from cutline.quality.assessment import Assessment
from cutline.quality.tally import Band
from cutline_app.charts.plot import Plot, pen
from cutline_app.formatting import bits, percent
from cutline_app.screens.thresholds.live_plot import LivePlot, WeightPlot
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.theme import colours, translucent


@dataclass(frozen=True)
class Series:
    """A rate on the evidence, and the same rate as the model claims it."""

    name: str
    colour: str
    found: Band
    claimed: Band


class RatePlot(WeightPlot):
    """Two rates by threshold, with their bands, the model's claim and the review band."""

    def __init__(self, name: str) -> None:
        super().__init__(name, " ")
        self._keys: list[tuple[str, QPen]] = []

    def fill(self, snapshot: Snapshot, series: Sequence[Series]) -> None:
        self.plotItem.clear()
        grid, basis = snapshot.figures.grid, snapshot.figures.basis
        for rate in series:
            if basis == "sample":
                self._shade(grid, rate)
            self._line(grid, rate.found.estimate, pen=pen(rate.colour))
            if basis != "model":
                self._line(grid, rate.claimed.estimate, pen=pen(rate.colour, 1.2, dashed=True))
        self._keys = [(rate.name, pen(rate.colour)) for rate in series]
        if basis != "model":
            self._keys.append(("the model’s claim", pen(colours().muted, 1.2, dashed=True)))
        # No threshold is worth a look where most links are false or most matches are missed.
        rates = snapshot.figures.curve.rates
        worth = grid[(rates.precision.high >= 0.4) & (rates.recall.high >= 0.33)]
        ends = [*worth, snapshot.best_f1 - 4, snapshot.best_f1 + 8, snapshot.in_force or 0]
        left, right = max(min(ends) - 1, grid[0]), min(max(ends) + 1, grid[-1] + 0.5)
        if snapshot.bars.keyed:
            right = min(right, snapshot.bars.edges[-1])
            left = min(left, right - 8)
        self.setRange(xRange=(left, right), yRange=(0, 1.08), padding=0)
        told = []
        for at in (
            np.searchsorted(grid, np.linspace(left, right, 5)).clip(max=len(grid) - 1).tolist()
        ):
            shares = (f"{rate.name} {percent(rate.found.estimate[at])}" for rate in series)
            told.append(f"From {bits(grid[at])}: {', '.join(shares)}")
        self.describe(". ".join(told))

    def paint_live(self, painter: QPainter) -> None:
        theme, area = colours(), self.area
        reject, accept = self.line_at(self.thresholds.reject), self.line_at(self.thresholds.accept)
        band = QRectF(reject, area.top(), accept - reject, area.height())
        painter.fillRect(band, translucent(theme.amber, 0.2))
        painter.setPen(pen(theme.muted, 1))
        painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in (reject, accept)])

    def paint_still(self, painter: QPainter) -> None:
        """The key shares a line with the axis's name, where it hides no curve."""
        metrics, x = painter.fontMetrics(), self.area.left()
        line = QRectF(0, self.viewport().height() - 22, self.area.right(), 22)
        for name, stroke in self._keys:
            painter.setPen(stroke)
            painter.drawLine(QLineF(x, line.center().y(), x + 16, line.center().y()))
            painter.setPen(QColor(colours().text))
            painter.drawText(line.adjusted(x + 21, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
            x += metrics.horizontalAdvance(name) + 35
        painter.setPen(QColor(colours().muted))
        right = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
        painter.drawText(line, right, "threshold (bits)")

    def _line(self, grid: Floats, values: Floats, **style: object) -> None:
        defined = ~np.isnan(values)
        self.plot(grid[defined], values[defined], **style)

    def _shade(self, grid: Floats, rate: Series) -> None:
        defined = ~np.isnan(rate.found.estimate)
        low, high = (
            pg.PlotCurveItem(grid[defined], limit[defined])
            for limit in (rate.found.low, rate.found.high)
        )
        self.addItem(pg.FillBetweenItem(low, high, translucent(rate.colour, 0.18)))


class TradeOffPlot(LivePlot):
    """Precision against recall, with the working, best and approved thresholds marked."""

    def __init__(self) -> None:
        super().__init__("Precision against recall", "recall among kept pairs", "precision")
        self._best: Assessment | None = None
        self._in_force: Assessment | None = None
        self._working: Assessment | None = None

    def fill(self, snapshot: Snapshot) -> None:
        self.plotItem.clear()
        figures, rates = snapshot.figures, snapshot.figures.curve.rates
        recall, precision = rates.recall.estimate, rates.precision.estimate
        defined = ~np.isnan(recall + precision)
        self.plot(recall[defined], precision[defined], pen=pen(colours().text))
        self._best = figures.assess(snapshot.best_f1)
        self._in_force = None if snapshot.in_force is None else figures.assess(snapshot.in_force)
        marks = [mark for mark in (self._best, self._in_force) if mark and mark.precision.defined]
        left = max(min([0.6, *(mark.recall.estimate for mark in marks)]) - 0.1, 0)
        # Room under the lowest mark for the labels.
        bottom = max(min([0.7, *(1.5 * mark.precision.estimate - 0.6 for mark in marks)]), 0)
        self.setRange(xRange=(left, 1.015), yRange=(bottom, 1.02), padding=0)

    def mark(self, working: Assessment) -> None:
        self._working = working
        self.describe(f"At the accept line, precision {working.precision}, recall {working.recall}")
        self.viewport().update()

    def paint_live(self, painter: QPainter) -> None:
        theme, area = colours(), self.area
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        dots: list[tuple[QPointF, str]] = []
        labels: list[QRectF] = []
        for found, text, colour in (
            (self._in_force, "in force", theme.muted),
            (self._best, "best F1", theme.orange),
            (self._working, "accept line", theme.blue),
        ):
            if found is None or not (found.precision.defined and found.recall.defined):
                continue
            at = self.pixel(found.recall.estimate, found.precision.estimate)
            at = QPointF(max(at.x(), area.left()), min(at.y(), area.bottom()))
            size = painter.fontMetrics().size(0, text)
            label = QRectF(at.x() - size.width() - 9, at.y() + 4, size.width() + 4, size.height())
            for other in sorted(labels, key=QRectF.top):
                if label.intersects(other):
                    label.moveTop(other.bottom())
            labels.append(
                self.write(painter, text, QPointF(at.x(), label.top()), colour, leftwards=True)
            )
            dots.append((at, colour))
        painter.setPen(pen(theme.card, 1.5))
        for at, colour in dots:
            painter.setBrush(QColor(colour))
            painter.drawEllipse(at, 5.5, 5.5)


class CalibrationPlot(Plot):
    """The share of matches found, against the probability that the model gave."""

    def __init__(self) -> None:
        super().__init__("Calibration", "the model’s probability", "matches")

    def fill(self, snapshot: Snapshot) -> None:
        self.plotItem.clear()
        theme, found = colours(), snapshot.calibration
        self.plot([0, 1], [0, 1], pen=pen(theme.faint, 1, dashed=True))
        self.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.04)
        if snapshot.figures.basis == "model":
            text = "A reviewed sample shows whether\nthese probabilities hold."
            self.add_text(text, 0, 1, theme.muted, (0, 0))
            self.describe(text.replace("\n", " "))
            return
        defined = ~np.isnan(found.observed.estimate)
        x, y = found.claimed[defined], found.observed.estimate[defined]
        told = zip(x.tolist(), y.tolist(), strict=True)
        self.describe("; ".join(f"{percent(a, 0)} claimed, {percent(b, 0)} found" for a, b in told))
        top, bottom = found.observed.high[defined] - y, y - found.observed.low[defined]
        self.addItem(pg.ErrorBarItem(x=x, y=y, top=top, bottom=bottom, pen=pen(theme.blue, 1.2)))
        dots = {"symbolBrush": theme.blue, "symbolPen": pg.mkPen(style=Qt.PenStyle.NoPen)}
        self.plot(x, y, pen=pen(theme.blue, 1), symbol="o", symbolSize=8, **dots)
