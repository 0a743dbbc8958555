"""The weight histogram, coloured by what the thresholds do with each pair."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from cutline.arrays import Floats
from cutline_app.charts.plot import pen
from cutline_app.evidence_text import threshold
from cutline_app.formatting import bits, chance, plural
from cutline_app.screens.thresholds.live_plot import WeightPlot
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.theme import colours

_DECADES = ("1", "10", "100", "1k", "10k", "100k", "1M", "10M", "100M", "1G")
_BASE = -0.3
"""Below log10(1), so that a bar of one pair shows."""


def _exact(weight: float) -> str:
    return threshold(round(weight, 6)).removesuffix(" bits")


class Histogram(WeightPlot):
    def __init__(self) -> None:
        super().__init__("Weight distribution", "match weight (bits)", "pairs (log scale)")
        self._edges: Floats = np.zeros(1)
        self._heights: Floats = np.zeros(0)
        self._in_force: float | None = None
        self._even_odds = 0.0
        self._keyed = 0

    def fill(self, snapshot: Snapshot) -> None:
        counts = np.diff(snapshot.bars.rows)
        self._edges, self._in_force = snapshot.bars.edges, snapshot.in_force
        self._keyed = int(counts[-1]) if snapshot.bars.keyed else 0
        self._heights = np.where(counts > 0, np.log10(np.maximum(counts, 1)), _BASE)
        top = _BASE + 1.22 * (max(self._heights.max(), 1) - _BASE)
        self.setRange(xRange=self._edges[[0, -1]], yRange=(_BASE, top), padding=0)
        self.set_ticks("left", list(enumerate(_DECADES)))
        prior = "included" if snapshot.run.model.spec.weight_includes_prior else "left out"
        self.set_labels(f"match weight (bits, prior {prior})", "pairs (log scale)")
        self._even_odds = snapshot.run.model.even_odds
        self.describe(
            f"{plural(int(counts.sum()), 'kept pair')} from {bits(self._edges[0])} to "
            f"{bits(self._edges[-1])}, most of them near {bits(self._edges[counts.argmax()])}"
        )

    def paint_live(self, painter: QPainter) -> None:
        theme, area = colours(), self.area
        edges, tops = self.x_pixels(self._edges).round().tolist(), self.y_pixels(self._heights)
        bars = [
            QRectF(left + 1, top, max(right - left - 1, 1), area.bottom() - top)
            for left, right, top in zip(edges, edges[1:], tops.tolist(), strict=False)
        ]
        reject, accept = self.line_at(self.thresholds.reject), self.line_at(self.thresholds.accept)
        for colour, left, right in (
            (QColor(theme.grey), area.left(), reject),
            (QColor(theme.amber), reject, accept),
            (QColor(theme.blue), accept, area.right()),
        ):
            zone = QRectF(left, area.top(), right - left, area.height())
            for bar in bars:
                if zone.intersects(bar):
                    painter.fillRect(zone.intersected(bar), colour)
        if self._keyed:
            at = QPointF(area.right(), tops[-1] - painter.fontMetrics().height() - 1)
            self.write(painter, f"matchkeys: {plural(self._keyed, 'pair')}", at, theme.muted)
        if self._in_force is not None:
            x, top = self.line_at(self._in_force), area.top() + painter.fontMetrics().height() + 2
            painter.setPen(pen(theme.muted, 1, dashed=True))
            painter.drawLine(QLineF(x, top, x, area.bottom()))
            text = f"in force: {_exact(self._in_force)}"
            self.write(painter, text, QPointF(x, top), theme.muted)
        self._paint_lines(painter, reject, accept)

    def _paint_lines(self, painter: QPainter, reject: float, accept: float) -> None:
        theme, area = colours(), self.area
        painter.setPen(pen(theme.text, 2))
        painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in (reject, accept)])
        rejecting, accepting = (
            f"{words} {_exact(weight)} ({chance(weight, self._even_odds)})"
            for words, weight in (
                ("reject below", self.thresholds.reject),
                ("accept from", self.thresholds.accept),
            )
        )
        # Near an edge, one label gives way to the other.
        reject = min(reject, area.right() - painter.fontMetrics().horizontalAdvance(accepting) - 8)
        box = self.write(painter, rejecting, QPointF(reject, 0), theme.text, leftwards=True)
        self.write(painter, accepting, QPointF(max(accept, box.right()), 0), theme.text)
