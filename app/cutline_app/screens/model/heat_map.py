"""The dependence between each two comparisons as a triangle of shaded cells."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cutline.workshop.dependence import Dependence
from cutline.workshop.independence import Couple, Independence
from cutline_app.charts.plot import pen
from cutline_app.theme import colours, translucent

_MARGIN, _HEAD = 110.0, 18.0
_DARKEST = 0.3
"""The share of entropy at which a cell is fully shaded."""


class HeatMap(QWidget):
    """Cells give bits and are shaded by the share of entropy. A flagged one is bold and starred."""

    picked = Signal(int)
    """The position of a couple that was clicked."""

    def __init__(self, name: str, read: Callable[[Couple], Dependence], digits: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(260, 120)
        self._read, self._digits = read, digits
        self._found, self._selected = Independence((), ()), -1

    def show_couples(self, found: Independence, selected: int = -1) -> None:
        self._found, self._selected = found, selected
        flagged = (f"{c.first} with {c.second}" for c in found.couples if self._read(c).flagged)
        self.setAccessibleDescription(
            f"How far each two comparisons agree together. Flagged: {', '.join(flagged) or 'none'}."
        )
        self.update()

    def cell(self, couple: Couple) -> QRectF:
        names = self._found.comparisons
        return self._cell(names.index(couple.second) - 1, names.index(couple.first))

    def _cell(self, row: int, column: int) -> QRectF:
        size = len(self._found.comparisons) - 1
        width, height = (self.width() - _MARGIN) / size, (self.height() - _HEAD) / size
        cell = QRectF(_MARGIN + column * width, _HEAD + row * height, width, height)
        return cell.adjusted(1, 1, -1, -1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for position, couple in enumerate(self._found.couples):
            if self.cell(couple).contains(event.position()):
                self.picked.emit(position)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, font = colours(), self.font()
        font.setPixelSize(11)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setPen(QColor(theme.muted))
            self._paint_names(painter)
            for position, couple in enumerate(self._found.couples):
                found, cell = self._read(couple), self.cell(couple)
                painter.fillRect(cell, QColor(theme.hover))
                shade = min(found.share / _DARKEST, 1) ** 0.5
                painter.fillRect(cell, translucent(theme.amber, shade * 0.45))
                font.setBold(found.flagged)
                painter.setFont(font)
                painter.setPen(QColor(theme.text if found.flagged or shade > 0.2 else theme.muted))
                text = f"{found.bits:.{self._digits}f}".removeprefix("0") + "*" * found.flagged
                if painter.fontMetrics().horizontalAdvance(text) > cell.width():
                    text = "*" * found.flagged
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)
                if position == self._selected:
                    painter.setPen(pen(theme.blue))
                    painter.drawRect(cell)

    def _paint_names(self, painter: QPainter) -> None:
        names, fit = self._found.comparisons, painter.fontMetrics().elidedText
        left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        for n, name in enumerate(names[1:]):
            cell = self._cell(n, n)
            text = fit(name, Qt.TextElideMode.ElideRight, int(_MARGIN) - 8)
            painter.drawText(QRectF(0, cell.top(), _MARGIN, cell.height()), left, text)
            # A column's name stands on its top cell, where the empty triangle leaves it room.
            head = QRectF(cell.left() + 3, cell.top() - _HEAD, self.width() - cell.left(), _HEAD)
            painter.drawText(
                head, left, fit(names[n], Qt.TextElideMode.ElideRight, int(head.width()))
            )
