"""The households of a pair, each record facing its likeliest other."""

from bisect import bisect
from itertools import accumulate, pairwise

from PySide6.QtCore import QLineF, QRectF, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QWidget

from cutline.review.differences import Marked, one_line
from cutline.review.housemates import HouseholdRow, Housemate, Lineup
from cutline.runs.run import Run
from cutline_app import formatting
from cutline_app.theme import colours
from cutline_app.widgets.painting import Paragraph, shared_widths, sized, write
from cutline_app.widgets.record_text import record_name
from cutline_app.widgets.text import tooltip

_GAP = 8
_HOMES = {"left": "A", "right": "B", "both": "AB", "elsewhere": "↗"}


class HouseholdView(QWidget):
    """With two addresses, a letter says at which of them a record is."""

    pair_opened = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Households")
        self.setMouseTracking(True)
        self.lineup: Lineup | None = None
        self._run: Run
        self._side = self._middle = self._tag = 0.0
        self._widths: list[float] = []
        self._tops: list[float] = [0]
        self._names: dict[int, Paragraph] = {}
        """The first values that need a second line."""

    def show_lineup(self, run: Run, lineup: Lineup) -> None:
        self._run, self.lineup = run, lineup
        self.setAccessibleDescription(". ".join(self._spoken(row, "; ") for row in lineup.rows))
        self._lay_out(lineup)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.lineup is not None and event.size().width() != event.oldSize().width():
            self._lay_out(self.lineup)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        row = self._row_at(event)
        self.setToolTip(tooltip(self._spoken(row, "\n")) if row else "")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (row := self._row_at(event)) and row.link:
            self.pair_opened.emit(row.link.own, row.link.other)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (lineup := self.lineup) is None:
            return
        theme, font = colours(), sized(self, 12)
        with QPainter(self) as painter:
            for row, (top, bottom) in zip(lineup.rows, pairwise(self._tops), strict=True):
                box = QRectF(0, top, self.width(), bottom - top)
                if not event.rect().intersects(box.toRect()):
                    continue
                if is_pair := lineup.two_sided and not top:
                    painter.fillRect(box, QColor(theme.selection))
                painter.setPen(QColor(theme.grid))
                painter.drawLine(QLineF(box.bottomLeft(), box.bottomRight()))
                for mate, left in ((row.left, 2), (row.right, self._side + self._middle)):
                    if mate is not None:
                        self._paint_mate(painter, mate, box.translated(left, 0), font)
                tint = theme.blue if row.link and row.link.is_link else theme.muted
                if row.link and row.link.other in lineup.pair and lineup.two_sided:
                    tint = theme.orange
                between = QRectF(self._side + 2, top, self._middle, box.height())
                write(painter, between, "this pair" if is_pair else self._link(row), tint, font)

    def _lay_out(self, lineup: Lineup) -> None:
        font, rows = sized(self, 12), lineup.rows
        metrics = QFontMetricsF(font)
        advance = metrics.horizontalAdvance
        mates = [mate for row in rows for mate in (row.left, row.right) if mate]
        self._middle = max(map(advance, ["this pair", *map(self._link, rows)])) + 2 * _GAP
        self._side = (self.width() - self._middle) / (1 + lineup.two_sided)
        self._tag = max((advance(self._mark(mate)) for mate in mates), default=0)
        self._tag += 8 * bool(self._tag)
        needs = [[advance(one_line(text or "")) + _GAP + 1 for text in m.values] for m in mates]
        self._widths = _widths(
            [max(own) for own in zip(*needs, strict=True)], self._side - self._tag
        )
        self._names = {
            mate.record: Paragraph(Marked(one_line(text)), font, self._widths[0] - _GAP, 2)
            for mate, own in zip(mates, needs, strict=True)
            if own and own[0] > self._widths[0] and (text := mate.values[0])
        }
        long = (any(m and m.record in self._names for m in (row.left, row.right)) for row in rows)
        heights = (round(metrics.height() * (1 + is_long)) + 5 for is_long in long)
        self._tops = list(accumulate(heights, initial=0))
        self.setMinimumHeight(int(self._tops[-1]))
        self.update()

    def _paint_mate(self, painter: QPainter, mate: Housemate, box: QRectF, font: QFont) -> None:
        theme, left = colours(), box.left() + self._tag
        write(
            painter, box, self._mark(mate), theme.blue if mate.is_duplicate else theme.muted, font
        )
        tint = theme.muted if mate.home == "elsewhere" else theme.text
        for place, (text, width) in enumerate(zip(mate.values, self._widths, strict=True)):
            cell = QRectF(left, box.top(), width - _GAP, box.height())
            if not place and mate.record in self._names:
                self._names[mate.record].draw(painter, cell, tint)
            elif text:
                write(painter, cell, one_line(text), tint, font)
            left += width

    def _row_at(self, event: QMouseEvent) -> HouseholdRow | None:
        rows = self.lineup.rows if self.lineup else []
        place = bisect(self._tops, event.position().y()) - 1
        return rows[place] if 0 <= place < len(rows) else None

    def _mark(self, mate: Housemate) -> str:
        apart = self.lineup is not None and len(self.lineup.addresses) > 1
        return _HOMES[mate.home] * (apart or mate.home == "elsewhere") + "=" * mate.is_duplicate

    def _link(self, row: HouseholdRow) -> str:
        if not row.facing and row.left and row.right:
            return "not a pair" * (not row.left.is_duplicate and not row.right.is_duplicate)
        if (link := row.link) is None or self.lineup is None:
            return ""
        if link.other in self.lineup.pair:
            return f"linked to {('left', 'right')[self.lineup.pair.index(link.other)]}"
        if not (row.left and row.right):
            return f"linked to {one_line(self._run.records.key(link.other)[1])[:12]}"
        if link.is_link or link.state.startswith("decided"):
            return "linked" if link.is_link else link.state.removeprefix("decided: ")
        return formatting.chance(link.weight, self._run.model.even_odds)

    def _spoken(self, row: HouseholdRow, separator: str) -> str:
        told = [
            f"{record_name(self._run, mate.record)}: {' '.join(filter(None, mate.values))[:300]}"
            + ", at another address" * (mate.home == "elsewhere")
            + ", linked to the record at the top" * mate.is_duplicate
            for mate in (row.left, row.right)
            if mate
        ]
        if not row.facing and len(told) > 1:
            told.append("These two only share a row")
        if link := row.link:
            weight = formatting.weight(link.weight, self._run.model.even_odds)
            told.append(f"{link.state}, {weight} with {record_name(self._run, link.other)}")
        return separator.join(told)


def _widths(needs: list[float], room: float) -> list[float]:
    """The last column gives way first, since names and dates matter more."""
    if needs and sum(needs) > room:
        least = 40 if len(needs) > 3 else 70
        needs = [*needs[:-1], min(needs[-1], max(room - sum(needs[:-1]), least))]
    return shared_widths(needs, room)
