"""A table over Arrow data, fitted to its width."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
from PySide6.QtCore import (
    QModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from cutline_app.theme import colours
from cutline_app.widgets.painting import shared_widths
from cutline_app.widgets.table_model import ArrowModel, Formats, Index, Tints

_MOST_WRAPPED, _MOST_MEASURED = 200, 500
_PADDING, _WIDEST_SCROLLED = 24, 260


class _Tinted(QStyledItemDelegate):
    """A value keeps its colour when its row is selected."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.palette.setBrush(QPalette.ColorRole.HighlightedText, option.palette.text())


class ArrowTable(QTableView):
    """A read-only, sortable table. Its signals give rows of the table as it was passed in.

    `formats` turns a column's values into text, and `tints` gives their colour. The `stretch`
    column takes the spare width; by default it is the last. The widest columns give way before
    the table scrolls sideways, and in the first rows their text may wrap to so many `lines`.
    A `whole` table is exactly as tall as its rows.
    """

    NARROWEST = 130
    """Rather than cut a column to fewer pixels than this, the table scrolls."""

    row_selected = Signal(int)
    row_activated = Signal(int)
    """Enter or a double click."""

    def __init__(
        self,
        name: str,
        *,
        formats: Formats | None = None,
        tints: Tints | None = None,
        stretch: str = "",
        empty: str = "Nothing to show.",
        sortable: bool = True,
        lines: int = 1,
        whole: bool = False,
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.empty_text, self._stretch, self._lines = empty, stretch, lines
        self._whole = whole
        self._needs: list[float] | None = None
        self.rows = ArrowModel(self, formats or {}, tints or {})
        self.setModel(self.rows)
        self.setShowGrid(False)
        self.setWordWrap(lines > 1)
        self.setItemDelegate(_Tinted(self))
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(_PADDING)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(sortable)
        self.selectionModel().currentRowChanged.connect(self._select)
        self.doubleClicked.connect(self._activate)

    @property
    def table(self) -> pa.Table:
        return self.rows.table

    def set_table(self, table: pa.Table | Mapping[str, Any]) -> None:
        """Show a table, or a dict of columns. The same columns keep their sort order."""
        table = table if isinstance(table, pa.Table) else pa.table(table)
        header = self.horizontalHeader()
        if table.column_names != self.table.column_names:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.rows.set_table(table)
        if header.sortIndicatorSection() >= 0 and self.isSortingEnabled():
            self.rows.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self._needs = None
        self.fit()

    def showEvent(self, event: QShowEvent) -> None:
        self.fit()
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit()

    def fit(self) -> None:
        """Size the columns and rows. Until the table is shown, it lacks the theme's fonts."""
        if self.isVisible():
            for column, width in enumerate(self.widths()):
                self.setColumnWidth(column, width)
            if self._lines > 1:
                for row in range(min(self.table.num_rows, _MOST_WRAPPED)):
                    self.setRowHeight(row, self.row_height(row))
            if self._whole:
                self.setFixedHeight(self._full_height())

    def _full_height(self) -> int:
        header, rows = self.horizontalHeader(), self.verticalHeader()
        height = header.sizeHint().height() + (rows.length() or rows.defaultSectionSize())
        has_bar = self.horizontalScrollBarPolicy() != Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        if has_bar and header.length() > self.viewport().width():
            height += self.horizontalScrollBar().sizeHint().height()
        return height + 2 * min(self.frameWidth(), 1)

    def widths(self) -> list[int]:
        names, room = self.table.column_names, self.viewport().width()
        if self._needs is None:
            self._needs = [self.need(column) for column in range(len(names))]
        if sum(min(need, self.NARROWEST) for need in self._needs) > room:
            return [int(min(need, _WIDEST_SCROLLED)) for need in self._needs]
        widths = [int(share) for share in shared_widths(self._needs, room)]
        if (spare := room - sum(widths)) > 0 and names:
            widths[names.index(self._stretch) if self._stretch in names else -1] += spare
        return widths

    def need(self, column: int) -> float:
        """Measured on a few rows, which is far quicker than asking the view."""
        size, advance = self.table.num_rows, self.fontMetrics().horizontalAdvance
        rows = {*range(min(size, 20)), *range(max(size - 4, 0), size)}
        values = self.table.column(column)
        if size <= _MOST_MEASURED and pa.types.is_string(values.type):
            lengths = [len(text or "") for text in values.to_pylist()]
            rows |= {self.rows.position(lengths.index(max(lengths)))} if lengths else set()
        title = self.horizontalHeader().fontMetrics().horizontalAdvance(self.rows.names[column])
        texts = (advance(self._text(row, column)) for row in rows)
        return max(title + 6 * self.isSortingEnabled(), *texts, 0) + _PADDING

    def row_height(self, row: int) -> int:
        metrics, usual = self.fontMetrics(), self.verticalHeader().defaultSectionSize()

        def height(column: int) -> int:
            box = QRect(0, 0, self.columnWidth(column) - _PADDING + 4, 0)
            return metrics.boundingRect(
                box, Qt.TextFlag.TextWordWrap, self._text(row, column)
            ).height()

        tallest = max(map(height, range(self.table.num_columns)))
        return usual + max(min(tallest, self._lines * metrics.height()) - metrics.height(), 0)

    def current_row(self) -> int | None:
        index = self.currentIndex()
        return self.rows.source_row(index.row()) if index.isValid() else None

    def select_row(self, source_row: int) -> None:
        self.selectRow(self.rows.position(source_row))

    def cell(self, position: int, column: str) -> str:
        """The text that is shown in a cell."""
        return self._text(position, self.table.column_names.index(column))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._activate(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.table.num_rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                flags = Qt.AlignmentFlag.AlignCenter.value | Qt.TextFlag.TextWordWrap.value
                painter.drawText(self.viewport().rect(), flags, self.empty_text)

    def _text(self, position: int, column: int) -> str:
        return str(self.rows.data(self.rows.index(position, column)))

    def _select(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_selected.emit(self.rows.source_row(index.row()))

    def _activate(self, index: QModelIndex) -> None:
        self.row_activated.emit(self.rows.source_row(index.row()))
