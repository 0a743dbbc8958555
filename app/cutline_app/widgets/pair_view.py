"""Records side by side, a field to a line. Lines that say little are folded into a footnote."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from cutline.engine.scoring.explain import Term
from cutline.review.differences import Marked
from cutline.review.sheet import Line, pair_lines
from cutline.review.shown import Shown
from cutline_app import formatting, glossary
from cutline_app.theme import colours
from cutline_app.widgets.painting import Paragraph, sized, write
from cutline_app.widgets.record_text import (
    field_title,
    folded_text,
    level_note,
    record_name,
    spoken,
)
from cutline_app.widgets.text import tooltip

TEXT_SIZE = 16
_HEADER, _FOOTER = 24, 38
_TIGHT, _ROOMY = 5, 13
"""Pixels between lines. They close up before they have to scroll."""
_UNFOLDED = 8
"""So many lines of a pair need no folding but for the blank ones."""
_WORDS = {
    "same": "= same",
    "similar": "≈ similar",
    "differs": "≠ differs",
    "missing": "– no evidence",
}


class PairView(QWidget):
    """As tall as its lines need. Put it in a scroll area where there may be many."""

    reshaped = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Records side by side")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Minimum)
        self.setMouseTracking(True)
        self.headers: list[str] = []
        self.lines: list[Line] = []
        self.folded: list[Line] = []
        self.total = ("", "")
        """The weight with its probability, and the terms that belong to no line."""
        self.folding_key = ""
        self._all: Sequence[Line] = ()
        self._size, self._groups, self._unfolded = TEXT_SIZE, False, False
        self._order: Sequence[str] = ()
        self._hidden: Sequence[str] = ()
        self._cells: list[list[Paragraph | None]] = []
        self._heights: list[float] = []

    def show_pair(self, shown: Shown, left: int, right: int, *, blind: bool = False) -> list[Term]:
        """Show two records, and return the terms of their weight. Blind, there are none."""
        run, total = shown.run, ("", "")
        terms = [] if blind else run.explain(left, right)
        if terms:
            weight = formatting.weight(sum(term.bits for term in terms), run.model.even_odds)
            others = [t for t in terms if t.comparison is None and len(terms) > 1]
            others = sorted((t for t in others if abs(t.bits) >= 0.05), key=lambda t: -abs(t.bits))
            told = (f"{t.name} {formatting.number(t.bits, signed=True)}" for t in others)
            total = f"Total {weight}", " · ".join(told).replace("_", " ")
        headers = [record_name(run, record) for record in (left, right)]
        self.show_lines(headers, pair_lines(shown, np.array([left, right]), terms), total)
        return terms

    def show_lines(
        self,
        headers: Sequence[str],
        lines: Sequence[Line],
        total: tuple[str, str] = ("", ""),
        *,
        groups: bool = False,
    ) -> None:
        self.headers, self._all, self.total, self._groups = list(headers), lines, total, groups
        self._fold()

    def arrange(self, size: int, order: Sequence[str], hidden: Sequence[str]) -> None:
        """Set the size of values in pixels, and which fields come first or are left out."""
        self._size, self._order, self._hidden = size, order, hidden
        self._fold()

    def toggle_folding(self) -> None:
        self._unfolded = not self._unfolded
        self._fold()

    def sizeHint(self) -> QSize:
        return QSize(720, self._height(_ROOMY))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._wrap()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, x = bisect(self._tops(), event.position().y()) - 1, event.position().x()
        if 0 <= place < len(self.lines):
            text = spoken(self.lines[place], "\n")
        elif self.total[0] and x >= self._edges()[-3]:
            text = f"{self.total[1]}\n\n{glossary.explain('weight, bits, prior')}".strip()
        else:
            text = "\n".join(map(spoken, self.folded)) * (place > 0)
        self.setToolTip(tooltip(text))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.position().y() >= self._tops()[-1]:
            self.toggle_folding()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, edges, tops = colours(), self._edges(), self._tops()

        def cells(top: float, bottom: float) -> list[QRectF]:
            return [QRectF(a, top, b - a - 12, bottom - top) for a, b in pairwise(edges)]

        with QPainter(self) as painter:
            titles = ["Field", *self.headers, "Comparison", "Bits"]
            for box, title in zip(cells(0, _HEADER - 4), titles, strict=False):
                write(painter, box, title, theme.muted, sized(self, 12))
            painter.setPen(QColor(theme.grid))
            for top in tops if self._has_footer else tops[:-1]:
                painter.drawLine(QLineF(0, top, self.width(), top))
            for line, values, span in zip(self.lines, self._cells, pairwise(tops), strict=True):
                name, *boxes = cells(*span)
                write(painter, name, field_title(line.name), theme.text, sized(self, 13))
                for box, value in zip(boxes, values, strict=False):
                    if value is None:
                        write(painter, box, "missing", theme.muted, sized(self, 13, italic=True))
                    else:
                        value.draw(painter, box, theme.text)
                if self.total[0]:
                    self._paint_evidence(painter, boxes[-2], boxes[-1], line)
            self._paint_footer(painter, tops[-1], edges[-3] if self.total[0] else edges[-1])

    @property
    def _has_footer(self) -> bool:
        return bool(self.total[0] or self.folded or self._unfolded or not self.lines)

    def _fold(self) -> None:
        rank = {name: place for place, name in enumerate(self._order)}
        shown = (line for line in self._all if line.name not in self._hidden)
        lines = sorted(shown, key=lambda line: rank.get(line.name, len(rank)))
        crowded = self._groups or sum(line.importance > 0 for line in lines) > _UNFOLDED
        least = min(1 + crowded, max((line.importance for line in lines), default=0))
        self.lines = [line for line in lines if self._unfolded or line.importance >= least]
        self.folded = [line for line in lines if line not in self.lines]
        told = (*map(spoken, self.lines + self.folded), *self.total)
        self.setAccessibleDescription(". ".join(filter(None, told)))
        self._wrap()

    def _wrap(self) -> None:
        font, edges = sized(self, self._size - 3 * self._groups), self._edges()
        width, most = edges[2] - edges[1] - 16, 3 if self._unfolded or not self._groups else 2
        self._cells = [
            [Paragraph(value, font, width, most) if value else None for value in line.values]
            for line in self.lines
        ]
        least = QFontMetricsF(font).height()
        self._heights = [max(least, *(c.height if c else 0 for c in own)) for own in self._cells]
        self.setMinimumHeight(self._height(_TIGHT))
        self.updateGeometry()
        self.update()
        self.reshaped.emit()

    def _height(self, gap: int) -> int:
        footer = (_FOOTER - 16 * self._groups) * self._has_footer
        return round(_HEADER + sum(self._heights) + gap * len(self.lines) + footer)

    def _tops(self) -> list[float]:
        gap = min((self.height() - self._height(0)) / max(len(self.lines), 1), _ROOMY)
        return [round(y) for y in accumulate((h + gap for h in self._heights), initial=_HEADER)]

    def _edges(self) -> list[float]:
        width, count = self.width(), max(len(self.headers), 1)
        advance = QFontMetricsF(sized(self, 13)).horizontalAdvance
        longest = max((advance(field_title(line.name)) for line in self._all), default=0)
        name = min(max(longest + 20, 90), width * 0.2)
        tail = [min(width * 0.22, 290), 60] if self.total[0] else []
        return list(accumulate([0, name, *[(width - name - sum(tail)) / count] * count, *tail]))

    def _paint_footer(self, painter: QPainter, top: float, split: float) -> None:
        theme, small, height = colours(), sized(self, 12), _FOOTER - 16 * self._groups
        note = folded_text(self.folded, with_values=not self._groups) if self.folded else ""
        if not self.lines:
            note = "These records have no fields to show. Look them up by their ids."
        left = QRectF(0, top + 2, split - 12, height - 2)
        if self.folded or self._unfolded:
            action = f"{'Fold' if self._unfolded else 'Unfold'}  {self.folding_key}".strip()
            left = write(painter, left, action, theme.blue, small).adjusted(8, 0, 0, 0)
        Paragraph(Marked(note), small, left.width(), 2 - self._groups).draw(
            painter, left, theme.muted
        )
        right = QRectF(split, top + 3, self.width() - split, 18)
        write(painter, right, self.total[0], theme.text, sized(self, 14, bold=True))
        terms, tiny = self.total[1], sized(self, 11)
        # A term that is cut short would show a wrong figure.
        while " · " in terms and QFontMetricsF(tiny).horizontalAdvance(terms) > right.width():
            terms = terms.rpartition(" · ")[0] + " …"
        write(painter, right.translated(0, 17), terms, theme.muted, tiny)

    def _paint_evidence(self, painter: QPainter, level: QRectF, weight: QRectF, line: Line) -> None:
        theme = colours()
        if line.bits is None:
            write(painter, level, "not weighed on its own", theme.faint, sized(self, 12))
            return
        tint = {"differs": theme.orange, "missing": theme.muted}.get(line.agreement, theme.blue)
        rest = write(painter, level, _WORDS[line.agreement], tint, sized(self, 13))
        write(painter, rest, level_note(line), theme.muted, sized(self, 11))
        tint = (
            theme.muted if abs(line.bits) < 0.05 else theme.blue if line.bits > 0 else theme.orange
        )
        is_nil = line.agreement == "missing" and not line.bits
        figure = "–" if is_nil else formatting.number(line.bits, signed=True)
        write(painter, weight, figure, tint, sized(self, 13, bold=True))
