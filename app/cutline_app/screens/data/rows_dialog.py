"""A dialog for a file of rows that must be read under the project's own columns."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from cutline.records.reading import Reading, ReadOptions
from cutline.records.records import Records
from cutline_app.screens.data.mapping import MappingDialog
from cutline_app.screens.imports.dialog import TableDialog
from cutline_app.session import Session
from cutline_app.widgets.controls import Button


class RowsDialog(TableDialog):
    """`records` are the project's, less any column that the user may not see."""

    def __init__(
        self, session: Session, parent: QWidget, title: str, intro: str, page: str, records: Records
    ) -> None:
        super().__init__(session, parent, title, intro, page)
        self._records, self._mapping = records, dict[str, str]()
        self.shown: Reading | None = None
        self.map = Button("Map columns…", self._ask_for_mapping)
        self.buttons.insertWidget(1, self.map)

    @property
    def options(self) -> ReadOptions:
        return replace(self.reading.options, mapping=self._mapping)

    def add_file(self, what: str, *, folders: bool = False) -> None:
        super().add_file(what, folders=folders)
        self.file.changed.connect(lambda: self._mapping.clear())

    def show_reading(self, reading: Reading | None) -> None:
        """Also called when the mapping changes."""
        super().show_reading(reading)
        self.shown = reading
        self.map.setEnabled(reading is not None)

    def _ask_for_mapping(self) -> None:
        def adopt(mapping: dict[str, str]) -> None:
            self._mapping = mapping
            self.show_reading(reading)

        reading, records = self.shown, self._records
        assert reading is not None
        names = [self._mapping.get(name, name) for name in reading.table.column_names]
        others = {name: records.table[name] for name in records.columns}
        MappingDialog(self, self.session, reading, names, others, self._mapping, adopt).open()
