"""The dialog that says which column of one file is which column of the others."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from cutline.records.read import rename
from cutline.records.reading import Reading
from cutline_app.widgets.dialogs import FormDialog
from cutline_app.widgets.layouts import STRETCH, column, scrolling
from cutline_app.widgets.text import ElidedLabel, Label


class MappingDialog(FormDialog):
    """`names` are the file's columns as they are read now, and `others` what they might be."""

    def __init__(
        self,
        parent: QWidget,
        reading: Reading,
        names: Sequence[str],
        others: Sequence[str],
        on_done: Callable[[dict[str, str]], object],
    ) -> None:
        intro = "Columns are compared when they are read under the same name. Choose or type one."
        super().__init__(parent, f"Map the columns of {reading.name}", intro, "Apply")
        self._reading, self._on_done = reading, on_done
        self._boxes: dict[str, QComboBox] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(6)
        grid.setContentsMargins(0, 0, 8, 0)
        for place, title in enumerate(("Column", "First value", "Read as")):
            grid.addWidget(Label(title, "muted"), 0, place)
            grid.setColumnStretch(place, 1)
        free = [name for name in others if name not in names]
        pairs = zip(reading.table.column_names, names, strict=True)
        for line, (own, name) in enumerate(sorted(pairs, key=lambda pair: pair[1] in others), 1):
            box = self._boxes[own] = QComboBox(editable=True)
            box.setAccessibleName(f"Read {own} as")
            box.addItems(list(dict.fromkeys([name, *free, own])))
            first = next(iter(reading.table[own][:100].drop_null().to_pylist()), "")
            grid.addWidget(ElidedLabel(own), line, 0)
            grid.addWidget(ElidedLabel(first[:30], "quiet"), line, 1)
            grid.addWidget(box, line, 2)
            if others and name not in others:
                grid.addWidget(Label("no counterpart", "muted", tone="orange"), line, 3)
        self.body.addWidget(scrolling(column(grid, STRETCH)), 1)
        next(iter(self._boxes.values())).setFocus()
        self.resize(680, min(600, 200 + 40 * len(names)))

    def submit(self) -> None:
        typed = {own: box.currentText().strip() for own, box in self._boxes.items()}
        mapping = {own: name for own, name in typed.items() if name and name != own}
        rename(self._reading, "", mapping)
        self._on_done(mapping)
