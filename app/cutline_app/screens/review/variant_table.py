"""The variants of some groups, wrapped so that no word is cut off."""

import pyarrow as pa
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter
from PySide6.QtWidgets import (
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from cutline.review.differences import Marked
from cutline_app.theme import colours
from cutline_app.widgets.painting import Paragraph, sized
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.table_model import Index

Cells = list[list[Marked | None]]
_MARGIN, _MOST_LINES = 8, 4


class _Wrapped(QStyledItemDelegate):
    def __init__(self, table: "VariantTable") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme = colours()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme.selection))
        painter.setPen(QColor(theme.grid))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        if paragraph := self._table.paragraph(index.row(), index.column()):
            paragraph.draw(painter, QRectF(option.rect).translated(_MARGIN, 0), theme.text)


class VariantTable(ArrowTable):
    NARROWEST = 110

    def __init__(self) -> None:
        super().__init__("Records of the groups", sortable=False, lines=_MOST_LINES)
        self._cells: Cells = []
        self._lengths: list[list[float]] = []
        self.setItemDelegate(_Wrapped(self))
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.verticalHeader().setMinimumSectionSize(16)
        self.setMinimumHeight(60)

    @property
    def wanted_height(self) -> int:
        return self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2

    def show_cells(self, titles: list[str], cells: Cells) -> None:
        advance = QFontMetricsF(sized(self, 12)).horizontalAdvance
        self._cells = cells
        self._lengths = [[advance(cell.text) if cell else 0 for cell in row] for row in cells]
        columns = zip(*([cell and cell.text for cell in row] for row in cells), strict=True)
        self.set_table(pa.table([pa.array(each, pa.string()) for each in columns], names=titles))
        self.scrollToTop()

    def paragraph(self, row: int, column: int) -> Paragraph | None:
        cell, width = self._cells[row][column], self.columnWidth(column) - 2 * _MARGIN
        return Paragraph(cell, sized(self, 12), width, _MOST_LINES) if cell else None

    def in_view(self) -> range:
        """The rows that can be read whole."""
        height, count = self.viewport().height(), len(self._cells)
        beyond = self.rowAt(height + 2)
        first = max(self.rowAt(0), 0)
        return range(first, count if beyond < 0 else max(beyond, first + 1))

    def need(self, column: int) -> float:
        longest = max(own[column] for own in self._lengths) + 2 * _MARGIN + 2
        return max(longest, self.horizontalHeader().sectionSizeHint(column))

    def row_height(self, row: int) -> int:
        lengths = enumerate(self._lengths[row])
        long = (c for c, length in lengths if length > self.columnWidth(c) - 2 * _MARGIN)
        heights = (found.height for c in long if (found := self.paragraph(row, c)))
        return round(max(heights, default=QFontMetricsF(sized(self, 12)).height())) + 7
