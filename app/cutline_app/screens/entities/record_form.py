"""A box for each compared column, into which a record is typed or pasted."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from cutline_app.widgets.layouts import STRETCH, add, clear, column
from cutline_app.widgets.record_text import field_title
from cutline_app.widgets.text import ElidedLabel


class _Box(QLineEdit):
    rows_pasted = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Several cells on the clipboard are a record, and not this box's value."""
        pasting = event.matches(QKeySequence.StandardKey.Paste)
        if pasting and {"\t", "\n"} & set(QGuiApplication.clipboard().text().strip()):
            self.rows_pasted.emit()
        else:
            super().keyPressEvent(event)


class RecordForm(QWidget):
    edited = Signal()
    rows_pasted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._boxes: dict[str, _Box] = {}
        self._rows = column(gap=6, parent=self)

    @property
    def values(self) -> dict[str, str]:
        """The boxes that have text."""
        return {name: box.text() for name, box in self._boxes.items() if box.text().strip()}

    def set_columns(self, columns: Sequence[str], after: QWidget) -> None:
        """Tab leads from the widget `after` to the first box."""
        if list(columns) == list(self._boxes):
            return
        clear(self._rows)
        self._boxes = {name: _Box() for name in columns}
        for name, box in self._boxes.items():
            box.setAccessibleName(field_title(name))
            box.textEdited.connect(self.edited)
            box.rows_pasted.connect(self.rows_pasted)
            add(self._rows, column(ElidedLabel(field_title(name), "muted"), box, gap=1))
            box.show()
            QWidget.setTabOrder(after, box)
            after = box
        add(self._rows, STRETCH)

    def fill(self, values: Mapping[str, str | None]) -> None:
        """Without a signal."""
        for name, box in self._boxes.items():
            box.setText(values.get(name) or "")
            box.setCursorPosition(0)
