"""A dialog for a file of rows that must be read under the project's own columns."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from cutline.records.reading import Reading, ReadOptions
from cutline.records.records import Records
from cutline_app.screens.data.mapping import MappingDialog
from cutline_app.screens.imports.dialog import TableDialog
from cutline_app.session import Session
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.layouts import row
from cutline_app.widgets.text import Label


class RowsDialog(TableDialog):
    """`records` are the project's, less any column that the user may not see."""

    def __init__(
        self, session: Session, parent: QWidget, title: str, intro: str, page: str, records: Records
    ) -> None:
        super().__init__(session, parent, title, intro, page)
        self._records, self._mapping = records, dict[str, str]()
        self.shown: Reading | None = None
        self.id: Choice[str | None] = Choice("Id column", {"Automatic": None})
        self.map = Button("Map columns…", self._ask_for_mapping)
        self.id.setFixedWidth(150)
        self.buttons.insertLayout(1, row(self.map, Label("Id column", "quiet"), self.id, gap=8))

    @property
    def options(self) -> ReadOptions:
        return replace(self.reading.options, mapping=self._mapping)

    def add_file(self, what: str) -> None:
        super().add_file(what)
        self.file.changed.connect(lambda: self._mapping.clear())
        self.file.changed.connect(lambda: self.id.choose(None))

    def show_reading(self, reading: Reading | None) -> None:
        """Also called when the mapping changes."""
        super().show_reading(reading)
        self.shown = reading
        for control in (self.map, self.id):
            control.setEnabled(reading is not None)
        if reading is not None:
            names = [self._mapping.get(name, name) for name in reading.table.column_names]
            self.id.set_options({"Automatic": None} | {f"“{name}”": name for name in names})

    def _ask_for_mapping(self) -> None:
        def adopt(mapping: dict[str, str]) -> None:
            self._mapping = mapping
            self.show_reading(reading)

        reading, records = self.shown, self._records
        assert reading is not None
        names = [self._mapping.get(name, name) for name in reading.table.column_names]
        others = {name: records.table[name] for name in records.columns}
        MappingDialog(self, self.session, reading, names, others, self._mapping, adopt).open()
