"""The waterfall: how a pair's terms add up to its weight.

It is painted directly, not through pyqtgraph, because it is redrawn after every key in review.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil, floor

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cutline.scoring.explain import Term
from cutline_app import formatting
from cutline_app.theme import colours
from cutline_app.widgets.text import tooltip

_CENTRE = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LINE = 15
_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)


@dataclass(frozen=True)
class Bar:
    name: str
    start: float
    end: float
    colour: str

    @property
    def figure(self) -> str:
        return formatting.number(self.end - self.start, signed=True)


class Waterfall(QWidget):
    """A floating bar for each term, then the total, over the review band."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Waterfall of the weight")
        self.setMinimumHeight(110)
        self.setMouseTracking(True)
        self.bars: list[Bar] = []
        self._band: tuple[float, float] | None = None

    def show_terms(self, terms: Sequence[Term], band: tuple[float, float] | None = None) -> None:
        """`band` is the reject and accept thresholds."""
        theme, ends = colours(), [0.0, *accumulate(term.bits for term in terms)]
        self.bars = []
        for term, start, end in zip(terms, ends, ends[1:], strict=False):
            colour = theme.blue if term.bits >= 0 else theme.orange
            is_prior = term.comparison is None and term.name.lower() == "prior"
            name = term.name.replace("_", " ")
            self.bars.append(Bar(name, start, end, theme.grey if is_prior else colour))
        self.bars.append(Bar("total", 0.0, ends[-1], theme.text))
        self._band = band
        self.setAccessibleDescription(", ".join(f"{bar.name} {bar.figure}" for bar in self.bars))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        area = self._area()
        place = floor((event.position().x() - area.left()) / area.width() * len(self.bars))
        bar = self.bars[place] if 0 <= place < len(self.bars) else None
        self.setToolTip(tooltip(f"{bar.name}: {bar.figure} bits") if bar else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        theme, area = colours(), self._area()
        reach = [0.0, *(bar.end for bar in self.bars), *(self._band or ())]
        # Room for a figure above the highest bar and below the lowest.
        margin = max(max(reach) - min(reach), 1.0) * _LINE / max(area.height() - 2 * _LINE, _LINE)
        low, high = min(reach) - margin, max(reach) + margin + 1e-9

        def y(bits: float) -> float:
            return area.bottom() - (bits - low) / (high - low) * area.height()

        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(12)
            painter.setFont(font)
            if self._band is not None:
                top = y(self._band[1])
                band = QRectF(area.left(), top, area.width(), max(y(self._band[0]) - top, 2))
                painter.fillRect(band, QColor(theme.band))
            least = (high - low) * 28 / area.height()
            step = next((step for step in _STEPS if step >= least), ceil(least))
            for tick in range(ceil(low / step) * step, floor(high) + 1, step):
                painter.setPen(QColor(theme.grid if tick else theme.faint))
                painter.drawLine(QLineF(area.left(), y(tick), area.right(), y(tick)))
                painter.setPen(QColor(theme.muted))
                box = QRectF(0, y(tick) - _LINE / 2, area.left() - 6, _LINE)
                painter.drawText(box, _RIGHT, formatting.count(tick))
            for place, bar in enumerate(self.bars):
                self._paint_bar(painter, place, y(bar.start), y(bar.end))

    def _paint_bar(self, painter: QPainter, place: int, start: float, end: float) -> None:
        theme, area, bar = colours(), self._area(), self.bars[place]
        slot = area.width() / len(self.bars)
        left, width = area.left() + place * slot, min(slot * 0.62, 56)
        top, height = min(start, end), max(abs(end - start), 1.5)
        painter.fillRect(QRectF(left + (slot - width) / 2, top, width, height), QColor(bar.colour))
        if place + 1 < len(self.bars):
            painter.setPen(QColor(theme.faint))
            painter.drawLine(
                QLineF(left + (slot + width) / 2, end, left + slot * 1.5 - width / 2, end)
            )
        painter.setPen(QColor(theme.text))
        figure = QRectF(left - 10, top - _LINE if end <= start else top + height, slot + 20, _LINE)
        painter.drawText(figure, _CENTRE, bar.figure)
        painter.setPen(QColor(theme.muted))
        metrics, words = painter.fontMetrics(), [bar.name]
        if metrics.horizontalAdvance(bar.name) > slot - 4:
            words = bar.name.split(" ", 1)
        for line, word in enumerate(words):
            box = QRectF(left, area.bottom() + 3 + line * (_LINE - 2), slot, _LINE)
            shown = metrics.elidedText(word, Qt.TextElideMode.ElideRight, int(slot) - 2)
            painter.drawText(box, _CENTRE, shown)

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(32, 6, 0, -2 * _LINE)
