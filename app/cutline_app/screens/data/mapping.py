"""The dialog that says which column of one file is which column of the others."""

from collections.abc import Callable, Collection, Sequence

import pyarrow as pa
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from cutline.records.counterparts import Columns, suggest_counterparts
from cutline.records.read import rename
from cutline.records.reading import Reading
from cutline.records.sources import suggest_id
from cutline_app.session import Session
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, column, scrolling
from cutline_app.widgets.text import ElidedLabel, Label

_INTRO = "Columns are compared when they are read under the same name. Choose or type one."
_SUGGESTED = " Some are filled in because their values look alike: check them."


class MappingDialog(FormDialog):
    """`names` are the file's columns as they are read now, and `others` what they might be.

    `mapped` are those that the user has named before.
    """

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        reading: Reading,
        names: Sequence[str],
        others: Columns,
        mapped: Collection[str],
        on_done: Callable[[dict[str, str]], object],
    ) -> None:
        table, id_column = reading.table, suggest_id(reading.table[:1000])
        read_as = dict(zip(table.column_names, names, strict=True))
        free = {name: values for name, values in others.items() if name not in names}
        alone = [own for own, name in read_as.items() if name not in others and own != id_column]
        super().__init__(parent, f"Map the columns of {reading.name}", _INTRO, "Apply")
        self._reading, self._others, self._on_done = reading, others, on_done
        self._renamed = {own for own, name in read_as.items() if name != own} | set(mapped)
        self._boxes: dict[str, QComboBox] = {}
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(14)
        self._grid.setVerticalSpacing(6)
        self._grid.setContentsMargins(0, 0, 8, 0)
        for place, title in enumerate(("Column", "First value", "Read as", "Its counterpart has")):
            self._grid.addWidget(Label(title, "muted"), 0, place)
            self._grid.setColumnStretch(place, 1)
        for own in sorted(read_as, key=lambda own: own not in alone):
            self._add_line(own, [read_as[own], *free, own], is_id=own == id_column)
        self.body.addWidget(scrolling(column(self._grid, STRETCH)), 1)
        next(iter(self._boxes.values())).setFocus()
        self.resize(1000, min(600, 200 + 40 * len(names)))
        unmatched = {own: table[own] for own in alone}
        session.load(self, lambda _: suggest_counterparts(unmatched, free), self._suggest)

    def _suggest(self, suggested: dict[str, str]) -> None:
        self.intro.setText(_INTRO + _SUGGESTED * bool(suggested))
        for own, name in suggested.items():
            if (box := self._boxes[own]).currentText() == box.itemText(0):
                box.setCurrentText(name)

    def _add_line(self, own: str, names: list[str], is_id: bool) -> None:
        box = self._boxes[own] = QComboBox(editable=True)
        box.setAccessibleName(f"Read {own} as")
        box.addItems(list(dict.fromkeys(names)))
        example = ElidedLabel("", "quiet")
        lacking = Label("no counterpart", "muted", tone="orange")

        def show(name: str) -> None:
            values = self._others.get(name.strip())
            example.setText("(the record’s id)" * is_id if values is None else _first(values))
            lacking.setVisible(values is None and bool(self._others) and not is_id)

        first = ElidedLabel(_first(self._reading.table[own]), "quiet")
        for place, part in enumerate((ElidedLabel(own), first, box, example, lacking)):
            self._grid.addWidget(part, len(self._boxes), min(place, 3))
        box.currentTextChanged.connect(show)
        show(box.currentText())

    def submit(self) -> None:
        typed = {own: box.currentText().strip() for own, box in self._boxes.items()}
        # A column that is given its own name back is kept from being matched again.
        mapping = {o: n for o, n in typed.items() if n and (n != o or o in self._renamed)}
        rename(self._reading, "", mapping)
        self._on_done(mapping)


def _first(values: pa.ChunkedArray) -> str:
    """A column that only a later source has starts with many blanks."""
    place = values.is_valid().index(True).as_py()
    return str(values[place].as_py())[:30] if place >= 0 else ""
