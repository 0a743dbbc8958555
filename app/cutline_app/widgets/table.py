"""A table over Arrow data. Only the visible cells are ever turned into text."""

import sys
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from functools import partial
from typing import Any

import pyarrow as pa
from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from cutline_app import formatting, glossary
from cutline_app.theme import colours
from cutline_app.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
Formats = Mapping[str, Callable[[Any], str]]
Tints = Mapping[str, Callable[[Any], str | None]]

_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SORTED_AT_ONCE = 20_000
_WIDEST_COLUMN = 340


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return formatting.count(value)
    if isinstance(value, float):
        return formatting.number(value, 2)
    return formatting.when(value) if isinstance(value, datetime) else str(value)


def _order(values: pa.ChunkedArray, descending: bool) -> pa.Array:
    import pyarrow.compute as pc

    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    return pc.sort_indices(values, sort_keys=[("", "descending" if descending else "ascending")])


class ArrowModel(QAbstractTableModel):
    """Sorting reorders a list of rows, off the window's thread when the table is large."""

    _sorted = Signal(object)

    def __init__(self, view: QTableView, formats: Formats, tints: Tints) -> None:
        super().__init__(view)
        self.table = pa.table({})
        self.formats, self.tints = formats, tints
        self._columns: list[pa.ChunkedArray] = []
        self._names: list[str] = []
        self._rows: pa.Array | None = None
        self._sorting: Future[pa.Array] | None = None
        self._sorted.connect(self._finish_sort)

    def set_table(self, table: pa.Table) -> None:
        self.beginResetModel()
        self.table, self._columns, self._names = table, table.columns, table.column_names
        self._rows = self._sorting = None
        self.endResetModel()

    def source_row(self, position: int) -> int:
        """The row of `table` that is shown at a position."""
        return position if self._rows is None else int(self._rows[position].as_py())

    def position(self, source_row: int) -> int:
        return source_row if self._rows is None else int(self._rows.index(source_row).as_py())

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else int(self.table.num_rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation == Qt.Orientation.Vertical or section >= len(self._names):
            return None
        if role == _Role.TextAlignmentRole:
            return self._alignment(section)
        if role == _Role.ToolTipRole:
            return tooltip(glossary.explain(self._names[section])) or None
        return self._names[section] if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> object:
        try:
            return self._cell(index, role)
        except Exception as error:
            # Raised through Qt's painting, a bug in a format would crash the program.
            QTimer.singleShot(0, partial(sys.excepthook, type(error), error, error.__traceback__))
            return None

    def _cell(self, index: Index, role: int) -> object:
        if role == _Role.TextAlignmentRole:
            return self._alignment(index.column())
        if role not in (_Role.DisplayRole, _Role.ToolTipRole, _Role.ForegroundRole):
            return None
        name = self._names[index.column()]
        if role == _Role.ForegroundRole and name not in self.tints:
            return None
        value = self._columns[index.column()][self.source_row(index.row())].as_py()
        if value is None:
            return None if role != _Role.DisplayRole else ""
        if role == _Role.ForegroundRole:
            return QColor(tint) if (tint := self.tints[name](value)) else None
        text = self.formats.get(name, _text)(value)
        return tooltip(text) if role == _Role.ToolTipRole else text.replace("\n", " ")

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        descending = order == Qt.SortOrder.DescendingOrder
        self._sorting = None
        if not 0 <= column < len(self._columns) or pa.types.is_nested(self._columns[column].type):
            self._show(None)
        elif self.table.num_rows <= _SORTED_AT_ONCE:
            self._show(_order(self._columns[column], descending))
        else:
            pool = ThreadPoolExecutor(1, "cutline-sort")
            self._sorting = pool.submit(_order, self._columns[column], descending)
            self._sorting.add_done_callback(self._sorted.emit)
            pool.shutdown(wait=False)

    def _finish_sort(self, sorting: Future[pa.Array]) -> None:
        if sorting is self._sorting:
            self._show(sorting.result())

    def _show(self, rows: pa.Array | None) -> None:
        self.beginResetModel()
        self._rows = rows
        self.endResetModel()

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        kind = self._columns[column].type
        return _RIGHT if pa.types.is_integer(kind) or pa.types.is_floating(kind) else _LEFT


class ArrowTable(QTableView):
    """A read-only, sortable table. Its signals give rows of the table as it was passed in.

    `formats` turns a column's values into text, and `tints` gives their colour. The `stretch`
    column takes the spare width; by default it is the last.
    """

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
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.empty_text, self._stretch = empty, stretch
        self._fitted = True
        self.rows = ArrowModel(self, formats or {}, tints or {})
        self.setModel(self.rows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(28)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(20)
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
        header.setStretchLastSection(self._stretch not in table.column_names)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        if self._stretch in table.column_names:
            position = table.column_names.index(self._stretch)
            header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
        self.fit_columns()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._fitted:
            self.fit_columns()
        super().showEvent(event)

    def fit_columns(self) -> None:
        """Widths measured before the table is shown lack the theme's padding."""
        header, self._fitted = self.horizontalHeader(), self.isVisible()
        for position in range(self.table.num_columns):
            if header.sectionResizeMode(position) == QHeaderView.ResizeMode.Interactive:
                wanted = max(self._text_width(position), header.sectionSizeHint(position))
                header.resizeSection(position, min(wanted, _WIDEST_COLUMN))

    def current_row(self) -> int | None:
        index = self.currentIndex()
        return self.rows.source_row(index.row()) if index.isValid() else None

    def select_row(self, source_row: int) -> None:
        self.selectRow(self.rows.position(source_row))

    def cell(self, position: int, column: str) -> str:
        """The text that is shown in a cell."""
        return str(self.rows.data(self.rows.index(position, self.table.column_names.index(column))))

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

    def _text_width(self, column: int) -> int:
        """Measured on a few rows from each end, which is far quicker than asking the view."""
        size = self.table.num_rows
        positions = {*range(min(size, 20)), *range(max(size - 4, 0), size)}
        texts = (str(self.rows.data(self.rows.index(row, column))) for row in positions)
        return max(map(self.fontMetrics().horizontalAdvance, texts), default=0) + 26

    def _select(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_selected.emit(self.rows.source_row(index.row()))

    def _activate(self, index: QModelIndex) -> None:
        self.row_activated.emit(self.rows.source_row(index.row()))
