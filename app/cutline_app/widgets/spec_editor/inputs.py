"""Controls that several of the editor's pages use."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyarrow as pa
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from cutline.errors import InputError
from cutline.records.fields import Field
from cutline.records.steps import SEVERAL, STEPS, derive, in_words
from cutline_app.widgets.controls import Button
from cutline_app.widgets.forms import FieldRows
from cutline_app.widgets.layouts import STRETCH, Part, column, row
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import tooltip

_THEN = " then "


class ItemList(QWidget):
    """A table that keeps its selection, with buttons that act on the selected row."""

    selected = Signal()

    def __init__(self, table: ArrowTable) -> None:
        super().__init__()
        self.table = table
        self.index = 0
        """The selected row. Set it before an edit to have that row selected afterwards."""
        self.buttons = row(STRETCH, gap=6)
        self._rules: list[tuple[Button, Callable[[], bool]]] = []
        column((table, 1), self.buttons, gap=8, parent=self)
        table.row_selected.connect(self._select)

    def __len__(self) -> int:
        return int(self.table.table.num_rows)

    def action(
        self,
        text: str,
        on_click: Callable[[], object],
        when: Callable[[], bool] = lambda: True,
        repeats: bool = False,
    ) -> None:
        button = Button(text, on_click, repeats=repeats)
        self.buttons.insertWidget(len(self._rules), button)
        self._rules.append((button, when))

    def reorder(
        self, move: Callable[[int], object], size: Callable[[], int], pinned: int = 0
    ) -> None:
        """Add Up and Down, which pass `move` the new position. The last `pinned` rows stay put."""
        self.action(
            "Up",
            lambda: move(self.index - 1),
            lambda: 0 < self.index < size() - pinned,
            repeats=True,
        )
        self.action(
            "Down",
            lambda: move(self.index + 1),
            lambda: self.index < size() - pinned - 1,
            repeats=True,
        )

    def show_rows(self, columns: Mapping[str, Any]) -> None:
        with QSignalBlocker(self.table):
            self.table.set_table(columns)
            self.index = max(0, min(self.index, len(self) - 1))
            if len(self):
                self.table.select_row(self.index)
        self._enable()

    def _select(self, index: int) -> None:
        self.index = index
        self._enable()
        self.selected.emit()

    def _enable(self) -> None:
        for button, when in self._rules:
            button.setEnabled(when())


class StepsBox(QComboBox):
    """How a key is derived from a field: a step from the list, or several joined by `then`."""

    def __init__(self, name: str, steps: Iterable[str] = (), blocking: bool = False) -> None:
        super().__init__()
        self._blocking = blocking
        self.setAccessibleName(name)
        self.setEditable(True)
        self.setCompleter(None)  # type: ignore[arg-type]
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setMaxVisibleItems(len(STEPS) + 1)
        self.addItem("")
        for step in (STEPS[name] for name in STEPS if blocking or name not in SEVERAL):
            self.addItem(step.example)
            meaning = tooltip(in_words(step.example))
            self.setItemData(self.count() - 1, meaning, Qt.ItemDataRole.ToolTipRole)
        self.setEditText(_THEN.join(steps))
        if (line := self.lineEdit()) is not None:
            line.setPlaceholderText("the whole value")

    def steps(self, field: Field) -> tuple[str, ...]:
        """Raises `InputError` for a step that cannot be applied."""
        steps = tuple(filter(None, map(str.strip, self.currentText().split(_THEN))))
        for step in steps:
            derive(pa.array(["example"]), step, field)
        for step in steps[: -1 if self._blocking else None]:
            if step.partition(":")[0] in SEVERAL:
                raise InputError(f"{step} can only be the last step of a blocking key.")
        return steps


class NumberEntry(QLineEdit):
    """A number that may be left out. Unlike a spin box, it keeps every digit of a tiny u."""

    def __init__(self, name: str, value: float | None = None, placeholder: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.show_value(value)

    def show_value(self, value: float | None) -> None:
        self.setText("" if value is None else repr(value).removesuffix(".0"))

    def value(self) -> float | None:
        text = self.text().strip().replace("−", "-")
        try:
            return float(text) if text else None
        except ValueError:
            raise InputError(
                f"{self.accessibleName()} needs a number with a decimal point, not “{text}”."
            ) from None


def form(rows: Mapping[str, Part]) -> FieldRows:
    layout = FieldRows()
    for title, part in rows.items():
        layout.add(title, part)
    return layout


def options(names: Iterable[str]) -> dict[str, str]:
    """Names as the options of a `Choice`."""
    return {name: name for name in names}
