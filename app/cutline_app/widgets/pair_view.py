"""Records side by side, a field to a line. Values are painted, so none is ever read as markup."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextLayout,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from cutline.engine.scoring.explain import Term
from cutline.review.differences import Marked
from cutline.review.sheet import Line, pair_lines
from cutline.review.shown import Shown
from cutline.runs.run import Run
from cutline_app import formatting
from cutline_app.theme import colours
from cutline_app.widgets.text import tooltip

TEXT_SIZE = 17
_HEADER = 28
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_WORDS = {
    "same": "= same",
    "similar": "≈ similar",
    "differs": "≠ differs",
    "missing": "– no evidence",
}
_RARE, _COMMON, _MOST_AS_ODDS = 1 / 1000, 1 / 100, 1 / 10


def record_name(run: Run, record: int) -> str:
    """`register · 10482`."""
    return " · ".join(run.records.key(record))


def field_title(name: str) -> str:
    """`first_name` as `First name`."""
    return name[:1].upper() + name[1:].replace("_", " ")


class PairView(QWidget):
    """As tall as its lines need. Put it in a scroll area where there may be many."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Records side by side")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Minimum)
        self.setMouseTracking(True)
        self.headers: list[str] = []
        self.lines: list[Line] = []
        self._all: Sequence[Line] = ()
        self._size = TEXT_SIZE
        self._order: Sequence[str] = ()
        self._hidden: Sequence[str] = ()

    def show_pair(self, shown: Shown, left: int, right: int, *, blind: bool = False) -> list[Term]:
        """Show two records, and return the terms of their weight. Blind, there are none."""
        run = shown.run
        terms = [] if blind else run.explain(left, right)
        headers = [record_name(run, record) for record in (left, right)]
        self.show_lines(headers, pair_lines(shown, np.array([left, right]), terms))
        return terms

    def show_lines(self, headers: Sequence[str], lines: Sequence[Line]) -> None:
        self.headers, self._all = list(headers), lines
        rank = {name: place for place, name in enumerate(self._order)}
        shown = (line for line in lines if line.name not in self._hidden)
        self.lines = sorted(shown, key=lambda line: rank.get(line.name, len(rank)))
        self.setAccessibleDescription(". ".join(map(_spoken, self.lines)))
        self.setMinimumHeight(self._height(self._size + 9))
        self.updateGeometry()
        self.update()

    def arrange(self, size: int, order: Sequence[str], hidden: Sequence[str]) -> None:
        """Set the size of values in pixels, and which fields come first or are left out."""
        self._size, self._order, self._hidden = size, order, hidden
        self.show_lines(self.headers, self._all)

    def sizeHint(self) -> QSize:
        return QSize(720, self._height(self._size + 21))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = int((event.position().y() - _HEADER) // self._pitch())
        inside = 0 <= place < len(self.lines)
        self.setToolTip(tooltip(_spoken(self.lines[place], "\n")) if inside else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, pitch = colours(), self._pitch()
        weighed = any(line.bits is not None for line in self.lines)
        edges = self._edges(weighed)

        def cells(top: float, height: float) -> list[QRectF]:
            spans = pairwise(edges)
            return [QRectF(left, top, right - left - 12, height) for left, right in spans]

        with QPainter(self) as painter:
            titles = ["Field", *self.headers, *(["Comparison", "Weight"] if weighed else [])]
            for box, title in zip(cells(0, _HEADER - 4), titles, strict=False):
                self._write(painter, box, title, theme.muted, 12)
            if not self.lines:
                note = "These records have no fields to show. Look them up by their ids."
                self._write(painter, QRectF(0, _HEADER, self.width(), pitch), note, theme.muted, 13)
            for place, line in enumerate(self.lines):
                top = round(_HEADER + place * pitch)
                painter.setPen(QColor(theme.grid))
                painter.drawLine(QLineF(0, top, self.width(), top))
                name, *boxes = cells(top, pitch)
                self._write(painter, name, field_title(line.name), theme.text, 13)
                for box, value in zip(boxes, line.values, strict=False):
                    self._paint_value(painter, box, value)
                if weighed:
                    self._paint_evidence(painter, boxes[-2], boxes[-1], line)

    def _height(self, pitch: int) -> int:
        return _HEADER + max(len(self.lines), 1) * pitch

    def _pitch(self) -> float:
        """Lines close up a little before they have to scroll."""
        return min((self.height() - _HEADER) / max(len(self.lines), 1), self._size + 21)

    def _edges(self, weighed: bool) -> list[float]:
        width, count = self.width(), max(len(self.headers), 1)
        advance = QFontMetricsF(self._font(13)).horizontalAdvance
        longest = max((advance(field_title(line.name)) for line in self.lines), default=0)
        name = min(max(width * 0.15, longest + 16), width * 0.25)
        tail = [min(width * 0.25, 290), 70] if weighed else []
        widths = [0, name, *[(width - name - sum(tail)) / count] * count, *tail]
        return list(np.cumsum(widths))

    def _font(self, size: int, *, bold: bool = False, italic: bool = False) -> QFont:
        font = QFont(self.font())
        font.setPixelSize(size)
        font.setBold(bold)
        font.setItalic(italic)
        return font

    def _write(
        self, painter: QPainter, box: QRectF, text: str, colour: str, size: int, **style: bool
    ) -> QRectF:
        """Paint plain text, and return what is left of the box."""
        painter.setFont(self._font(size, **style))
        painter.setPen(QColor(colour))
        metrics = painter.fontMetrics()
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, _LEFT | Qt.TextFlag.TextSingleLine, shown)
        return box.adjusted(metrics.horizontalAdvance(shown) + 7, 0, 0, 0)

    def _paint_evidence(self, painter: QPainter, level: QRectF, weight: QRectF, line: Line) -> None:
        theme = colours()
        if line.bits is None:
            self._write(painter, level, "not weighed on its own", theme.faint, 12)
            return
        tints = {"differs": theme.orange, "missing": theme.muted}
        tint = tints.get(line.agreement, theme.blue)
        rest = self._write(painter, level, _WORDS[line.agreement], tint, 13)
        self._write(painter, rest, _note(line), theme.muted, 11)
        tint = (
            theme.muted if abs(line.bits) < 0.05 else theme.blue if line.bits > 0 else theme.orange
        )
        is_nil = line.agreement == "missing" and not line.bits
        figure = "–" if is_nil else formatting.number(line.bits, signed=True)
        self._write(painter, weight, figure, tint, 13, bold=True)

    def _paint_value(self, painter: QPainter, box: QRectF, value: Marked | None) -> None:
        theme, font = colours(), self._font(self._size)
        if value is None:
            self._write(painter, box, "missing", theme.muted, self._size - 2, italic=True)
            return
        metrics = QFontMetricsF(self._font(self._size, bold=bool(value.spans)))
        if metrics.horizontalAdvance(value.text) > box.width():
            value = value.from_first_difference()
        text = metrics.elidedText(value.text, Qt.TextElideMode.ElideRight, box.width())
        style = QTextCharFormat()
        style.setBackground(QColor(theme.highlight))
        style.setFontUnderline(True)
        # A change of font within a word would break the joins of Arabic and the Indic scripts.
        if not any(_joins(character) for character in text):
            style.setFontWeight(QFont.Weight.Bold)
        layout, ranges = QTextLayout(text, font), []
        for start, end in value.spans:
            marked = QTextLayout.FormatRange()
            marked.start, marked.length = _units(text[:start]), _units(text[start:end])
            marked.format = style
            ranges.append(marked)
        layout.setFormats(ranges)
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        painter.setPen(QColor(theme.text))
        layout.draw(painter, QPointF(box.left(), box.center().y() - line.height() / 2))


def _units(text: str) -> int:
    """Qt counts UTF-16 units, not characters."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _joins(character: str) -> bool:
    return unicodedata.bidirectional(character) == "AL" or unicodedata.category(character)[0] == "M"


def _note(line: Line) -> str:
    """The level in detail, and how rare the agreed value is."""
    rarity = ""
    if line.share and line.agreement in ("same", "similar"):
        word = "rare: " if line.share <= _RARE else "common: " if line.share >= _COMMON else ""
        rarity = f"{word}1 in {formatting.count(float(f'{1 / line.share:.2g}'))}"
        if line.share > _MOST_AS_ODDS:
            rarity = f"{word}{formatting.percent(line.share, 0)} of records"
    return " · ".join(filter(None, (line.detail, rarity)))


def _spoken(line: Line, separator: str = "; ") -> str:
    texts = ["missing" if value is None else value.text for value in line.values]
    evidence = (
        [] if line.bits is None else [line.agreement, _note(line), formatting.bits(line.bits)]
    )
    return separator.join(filter(None, (field_title(line.name), *texts, *evidence)))
