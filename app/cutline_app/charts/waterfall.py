"""The waterfall: how a pair's terms add up to its weight.

It is painted directly, not through pyqtgraph, because it is redrawn after every key in review.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from math import ceil, floor, radians, sin

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QWidget

from cutline.engine.scoring.explain import Term
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.theme import colours
from cutline_app.widgets.text import tooltip

_CENTRE = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LINE = 15
_GAP = 6
_MOST_TERMS = 18
_SLANT = 30
"""Degrees, for names that do not fit side by side."""
_LONGEST_SLANTED = 160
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

    @property
    def lines(self) -> list[str]:
        """The name on one line or two, as narrow as it can be."""
        first, cross, second = self.name.partition(" × ")
        if cross:
            return [first, f"× {second}"]
        words = self.name.split(" ")
        cuts = ([" ".join(words[:n]), " ".join(words[n:])] for n in range(1, len(words)))
        return min(cuts, key=lambda lines: max(map(len, lines)), default=words)


@dataclass(frozen=True)
class _Layout:
    """Each bar stands between two `edges`, which leave room for its name unless that is slanted."""

    area: QRectF
    edges: list[float]
    slanted: bool

    def centre(self, place: int) -> float:
        return (self.edges[place] + self.edges[place + 1]) / 2

    @property
    def bar_width(self) -> float:
        return min(56, 0.72 * min(right - left for left, right in pairwise(self.edges)))


class Waterfall(QWidget):
    """A floating bar for each term, then the total, over the review band."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Waterfall of the weight")
        self.setMinimumHeight(110)
        self.setMouseTracking(True)
        self.bars: list[Bar] = []
        self._folded: list[Term] = []
        self._band: Thresholds | None = None

    def show_terms(self, terms: Sequence[Term], band: Thresholds | None = None) -> None:
        """A missing value gets no bar, and a term that rounds to nothing is grey."""
        terms, self._folded = _fold([term for term in terms if term.bits or term.gamma != -1])
        theme, ends = colours(), [0.0, *accumulate(term.bits for term in terms)]
        self.bars = []
        for term, start, end in zip(terms, ends, ends[1:], strict=False):
            colour = theme.blue if term.bits >= 0 else theme.orange
            is_prior = term.comparison is None and term.name.lower() == "prior"
            name = term.name.replace("_", " ")
            neutral = is_prior or not round(term.bits, 1)
            self.bars.append(Bar(name, start, end, theme.grey if neutral else colour))
        self.bars.append(Bar("total", 0.0, ends[-1], theme.text))
        self._band = band
        self.setAccessibleDescription(", ".join(f"{bar.name} {bar.figure}" for bar in self.bars))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = bisect(self._layout().edges, event.position().x()) - 1
        bar = self.bars[place] if 0 <= place < len(self.bars) else None
        lines = [f"{bar.name}: {bar.figure} bits"] if bar else []
        if place == len(self.bars) - 2:
            lines += [f"{t.name}: {formatting.number(t.bits, signed=True)}" for t in self._folded]
        self.setToolTip(tooltip("\n".join(lines)))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.bars:
            return
        theme, layout = colours(), self._layout()
        area = layout.area
        reach = [0.0, *(bar.end for bar in self.bars)]
        # A distant edge of the band would only flatten the bars.
        edges = (self._band.reject, self._band.accept) if self._band else ()
        reach += [edge for edge in edges if min(reach) - 5 <= edge <= max(reach) + 5]
        # Room for a figure above the highest bar and below the lowest.
        margin = max(max(reach) - min(reach), 1.0) * _LINE / max(area.height() - 2 * _LINE, _LINE)
        low, high = min(reach) - margin, max(reach) + margin + 1e-9

        def y(bits: float) -> float:
            return area.bottom() - (bits - low) / (high - low) * area.height()

        with QPainter(self) as painter:
            painter.setFont(self._font())
            if self._band is not None:
                top = y(self._band.accept)
                band = QRectF(area.left(), top, area.width(), max(y(self._band.reject) - top, 2))
                painter.fillRect(band.intersected(area), QColor(theme.band))
            spans = [(y(bar.start), y(bar.end)) for bar in self.bars]
            figures = [_figure_box(layout.centre(n), *span) for n, span in enumerate(spans)]
            # The grid would strike through the figures.
            gaps = (QRegion(box.adjusted(14, 2, -14, -2).toRect()) for box in figures)
            painter.setClipRegion(reduce(QRegion.subtracted, gaps, QRegion(self.rect())))
            least = (high - low) * 28 / area.height()
            step = next((step for step in _STEPS if step >= least), ceil(least))
            for tick in range(ceil(low / step) * step, floor(high) + 1, step):
                painter.setPen(QColor(theme.grid if tick else theme.faint))
                painter.drawLine(QLineF(area.left(), y(tick), area.right(), y(tick)))
                painter.setPen(QColor(theme.muted))
                box = QRectF(0, y(tick) - _LINE / 2, area.left() - 6, _LINE)
                painter.drawText(box, _RIGHT, formatting.count(tick))
            painter.setClipping(False)
            for place, bar in enumerate(self.bars):
                self._paint_bar(painter, layout, place, *spans[place])
                painter.setPen(QColor(theme.text))
                painter.drawText(figures[place], _CENTRE, bar.figure)
                _paint_name(painter, layout, place, bar)

    def _paint_bar(
        self, painter: QPainter, layout: _Layout, place: int, start: float, end: float
    ) -> None:
        theme, bar = colours(), self.bars[place]
        centre, width = layout.centre(place), layout.bar_width
        top, height = min(start, end), max(abs(end - start), 1.5)
        painter.fillRect(QRectF(centre - width / 2, top, width, height), QColor(bar.colour))
        if place + 1 < len(self.bars):
            painter.setPen(QColor(theme.faint))
            following = layout.centre(place + 1) - width / 2
            painter.drawLine(QLineF(centre + width / 2, end, following, end))

    def _font(self) -> QFont:
        font = self.font()
        font.setPixelSize(12 if len(self.bars) <= 10 else 11)
        return font

    def _layout(self) -> _Layout:
        width_of = QFontMetricsF(self._font()).horizontalAdvance
        area = QRectF(self.rect()).adjusted(32, 6, 0, -2 * _LINE)
        needs = [max(map(width_of, (*bar.lines, bar.figure))) + _GAP for bar in self.bars]
        slanted = sum(needs) > area.width()
        if slanted:
            longest = min(max(width_of(bar.name) for bar in self.bars), _LONGEST_SLANTED)
            area.setBottom(self.height() - longest * sin(radians(_SLANT)) - _LINE)
            needs = [0] * len(needs)
        # The narrowest slots are widened first, so that slots are equal when there is room.
        ranked = sorted(needs, reverse=True)
        shares = ((area.width() - sum(ranked[:n])) / (len(needs) - n) for n in range(len(needs)))
        least = min(shares, default=0)
        slots = (max(need, least) for need in needs)
        return _Layout(area, list(accumulate(slots, initial=area.left())), slanted)


def _figure_box(centre: float, start: float, end: float) -> QRectF:
    """Beyond the end of a bar."""
    return QRectF(centre - 30, end - _LINE if end <= start else end + 1, 60, _LINE)


def _fold(terms: list[Term]) -> tuple[list[Term], list[Term]]:
    """The terms to draw, the smallest as one if there are too many; and those smallest."""
    if len(terms) <= _MOST_TERMS:
        return terms, []
    small = sorted(terms[1:], key=lambda term: -abs(term.bits))[_MOST_TERMS - 2 :]
    rest = Term(f"{len(small)} smaller terms", sum(term.bits for term in small))
    return [*(term for term in terms if term not in small), rest], small


def _paint_name(painter: QPainter, layout: _Layout, place: int, bar: Bar) -> None:
    painter.save()
    painter.setPen(QColor(colours().muted))
    painter.translate(layout.centre(place), layout.area.bottom() + 3)
    if layout.slanted:
        painter.rotate(-_SLANT)
        room = int(min(_LONGEST_SLANTED, layout.centre(place) + 8))
        shown = painter.fontMetrics().elidedText(bar.name, Qt.TextElideMode.ElideMiddle, room)
        painter.drawText(QRectF(4 - room, -3, room, _LINE), _RIGHT, shown)
    else:
        for line, text in enumerate(bar.lines):
            painter.drawText(QRectF(-200, line * (_LINE - 2), 400, _LINE), _CENTRE, text)
    painter.restore()
