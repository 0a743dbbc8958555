"""Arrow data for a view. Only the visible cells are ever turned into text."""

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
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from cutline_app import formatting, glossary
from cutline_app.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
Formats = Mapping[str, Callable[[Any], str]]
Tints = Mapping[str, Callable[[Any], str | None]]

_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SORTED_AT_ONCE = 20_000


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
        self.names: list[str] = []
        self._rows: pa.Array | None = None
        self._sorting: Future[pa.Array] | None = None
        self._sorted.connect(self._finish_sort)

    def set_table(self, table: pa.Table) -> None:
        self.beginResetModel()
        self.table, self._columns, self.names = table, table.columns, table.column_names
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
        return 0 if parent.isValid() else len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation == Qt.Orientation.Vertical or section >= len(self.names):
            return None
        if role == _Role.TextAlignmentRole:
            return self._alignment(section)
        if role == _Role.ToolTipRole:
            return tooltip(glossary.explain(self.names[section])) or None
        return self.names[section] if role == _Role.DisplayRole else None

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
        name = self.names[index.column()]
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
