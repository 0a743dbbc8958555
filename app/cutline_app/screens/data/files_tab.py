"""The first step: which files, how each is read, and what that gives."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QListWidget, QWidget

from cutline.records.counterparts import Columns
from cutline.records.database import Query
from cutline.records.reading import ReadOptions
from cutline.records.records import Records
from cutline.records.sources import ROW_NUMBERS
from cutline.spec.cardinality import Cardinality
from cutline_app import formatting
from cutline_app.screens.data.database import ask_for_query
from cutline_app.screens.data.intake import Chosen, Intake, ListedSource
from cutline_app.screens.data.mapping import MappingDialog
from cutline_app.session import Session
from cutline_app.widgets.cardinality import CardinalityChoice
from cutline_app.widgets.cards import Bullets, Card
from cutline_app.widgets.controls import Button, Choice
from cutline_app.widgets.dialogs import choose_files, choose_folder
from cutline_app.widgets.layouts import STRETCH, add, column, holder, row, scrolling
from cutline_app.widgets.reading_options import (
    TABLE_FILES,
    ReadingOptions,
    control_rows,
    date_order_choice,
    decimal_choice,
)
from cutline_app.widgets.table import ArrowTable
from cutline_app.widgets.text import Label

_SIDE = 330
_LISTED = 4
_NOTE_WIDTH, _NOTE_LINES = 110, 7
"""About how many characters a line of the notes holds, and how many lines show."""
_PARTNERS = "Partners: how many links a record may have."
_SNAPSHOT = (
    "The project keeps its own copy of these. To score a new extract, load its files or drop them "
    "here. Earlier runs stay in the audit log."
)


class FilesTab(QWidget):
    """`files` is what the user has chosen. The screen reads them and calls `show_intake`."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.files: list[Chosen] = []
        self.current: Records | None = None
        """The project's records, of which the files would be a new extract."""
        self._intake = Intake()
        self._list = QListWidget()
        self._list.setAccessibleName("Files")
        self._list.currentRowChanged.connect(self._show_source)
        self._add = Button("Add files…", self.ask_for_files, "link")
        self._remove = Button("Remove", self._remove_file, "link")
        self._options = ReadingOptions()
        self._options.changed.connect(self._set_options)
        self._source: Choice[str | None] = Choice("New extract of")
        self._source.currentIndexChanged.connect(lambda: self._edit(source=self._source.value))
        self._extract = holder(control_rows(self._source))
        self.id_column: Choice[str | None] = Choice("Id column", {"Automatic": None})
        self.dates, self.decimal = date_order_choice(), decimal_choice()
        for choice in (self.id_column, self.dates, self.decimal):
            choice.currentIndexChanged.connect(self.changed)
        self.cardinality = CardinalityChoice()
        self._reading = Card("How this file is read", self._extract, self._options)
        tip = "Link this sheet to another of the same workbook"
        self._another = Button("Add a sheet", self._add_sheet, "link", tip=tip)
        self._reading.header.addWidget(self._another)
        self._choices = control_rows(self.id_column, self.dates, self.decimal, self.cardinality)
        self._partners = Label(_PARTNERS, "muted", wrap=True)
        self._records = Card("Records", self._choices, self._partners)
        self._files = Card("Files", self._list)
        add(self._files.header, self._remove, self._add)
        self._snapshot = Label(_SNAPSHOT, "muted", wrap=True)
        self._files.add(self._snapshot)
        database = Button("Read from a database…", self.ask_for_query, "link")
        folder = Button("Parquet folder…", self.ask_for_folder, "link")
        self._files.add(row(database, STRETCH, folder))
        side = scrolling(column(self._files, self._records, self._reading, STRETCH))
        side.setFixedWidth(_SIDE)

        self.table = ArrowTable("Preview", empty="This file has no rows to show.")
        self._preview = Card("Preview", (self.table, 1), hint=" ")
        self._map = Button("Map columns…", self.ask_for_mapping, "link")
        self._preview.header.addWidget(self._map)
        self._note_list = Bullets()
        self._note_area = scrolling(column(self._note_list, STRETCH))
        self._notes = Card("Notes on the reading", self._note_area)
        row(side, (column((self._preview, 1), self._notes), 1), parent=self)

    @property
    def known(self) -> list[str]:
        """The column names that the project already uses."""
        if self.current is None:
            return []
        return [*filter(None, [self.current.id_column]), *self.current.columns]

    def ask_for_files(self) -> None:
        self.add(choose_files(self, "Choose the records to link", TABLE_FILES))

    def ask_for_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder of Parquet parts"):
            self.add([folder])

    def ask_for_query(self) -> None:
        def take(query: Query) -> None:
            """In place of any that could not be read."""
            failed = [each.chosen for each in self._intake.sources if each.error]
            self.files[:] = [f for f in self.files if isinstance(f.path, Path) or f not in failed]
            self.add([query])

        ask_for_query(self, take, [file.path for file in self.files])

    def add(self, paths: Sequence[Path | Query]) -> None:
        """Add files. One that is already there is read again."""
        for path in paths:
            if _place(path) not in [_place(file.path) for file in self.files]:
                self.files.append(Chosen(path))
        if paths:
            self.changed.emit()

    def offer_partners(self, sources: Sequence[str], chosen: Cardinality | None) -> None:
        """The question arises only between several sources, and stays open after scoring."""
        self._records.setVisible(bool(self.files) or len(sources) > 1)
        self._choices.setRowVisible(self.cardinality, len(sources) > 1)
        self._partners.setVisible(len(sources) > 1)
        if chosen is not None:
            self.cardinality.offer(sources, chosen)

    def clear(self) -> None:
        self.files.clear()
        for choice in (self.id_column, self.dates, self.decimal):
            choice.choose(None)

    def show_intake(self, intake: Intake) -> None:
        self._intake = intake
        failed = [number for number, shown in enumerate(intake.sources) if shown.error]
        place = min(max(self._list.currentRow(), 0), len(intake.sources) - 1)
        with QSignalBlocker(self._list):
            self._list.clear()
            self._list.addItems([_title(shown) for shown in intake.sources])
            self._list.setCurrentRow(failed[0] if failed and place not in failed else place)
        self._list.setFixedHeight(
            self._list.sizeHintForRow(0) * min(self._list.count(), _LISTED) + 4
        )
        self._files.title.setText("Files" if self.files else "Current records")
        self._add.setText("Add files…" if self.files else "Load new data…")
        for part in (self._remove, self._map):
            part.setVisible(bool(self.files))
        for choice in (self.id_column, self.dates, self.decimal):
            self._choices.setRowVisible(choice, bool(self.files))
        self._snapshot.setVisible(not self.files)
        self._offer_ids()
        self._show_source()

    def unmatched(self) -> list[int]:
        """The files with a column that lacks a counterpart while another is left over for it."""
        return (
            self._intake.unmatched(self.known, self.current.columns if self.current else ())
            if self.files
            else []
        )

    def ask_for_mapping(self, number: int | None = None) -> None:
        if number is not None:
            self._list.setCurrentRow(number)
        number = self._list.currentRow()
        reading, file = self._intake.sources[number].reading, self.files[number]
        if reading is not None:
            MappingDialog(
                self,
                self._session,
                reading,
                self._intake.headers(self.known)[number],
                {**self._stored_columns(), **self._intake.others(number, self.known)},
                file.options.mapping,
                lambda mapping: self._edit(options=replace(file.options, mapping=mapping)),
            ).open()

    def _stored_columns(self) -> Columns:
        """Those that this user may not see are empty."""
        if (current := self.current) is None:
            return {}
        seen = self._session.access.columns(current.columns)
        ids = {current.id_column: current.ids} if current.id_column else {}
        return ids | {n: current.table[n][: None if n in seen else 0] for n in current.columns}

    def _offer_ids(self) -> None:
        headers = [own for own in self._intake.headers(self.known) if own]
        shared = [name for name in next(iter(headers), []) if all(name in own for own in headers)]
        chosen, records = self.id_column.value, self._intake.records
        automatic = "Automatic"
        if chosen is None and records is not None:
            automatic += f": {records.id_column or 'row numbers'}"
        options: dict[str, str | None] = {automatic: None}
        options |= {f"“{name}”": name for name in (*shared, chosen) if name}
        self.id_column.set_options(options | {"None: use row numbers": ROW_NUMBERS})
        self.id_column.choose(chosen)

    def _show_source(self) -> None:
        shown = self._intake.sources[self._list.currentRow()]
        reading, file = shown.mapped, shown.chosen
        self.table.empty_text = shown.error or "This file has no records."
        access = self._session.access
        table = self._intake.table(self._list.currentRow(), self.known)
        self.table.set_table(table.select(access.columns(table.column_names)))
        self._preview.title.setText(file.path.name if file else shown.source)
        facts = (
            [reading.form, formatting.plural(reading.table.num_columns, "column")]
            if reading
            else []
        )
        self._preview.hint.setText(" · ".join(filter(None, facts)))
        self._map.setEnabled(reading is not None)
        notes = [*access.told(self._intake.notes or (reading.notes if reading else ()))]
        if file is not None:
            self._options.show_for(file.path, file.options, shown.sheets)
            notes += self._offer_sources(shown, file)
            self._another.setVisible(bool(file.options.sheet and self._unused_sheets()))
        applies = self._options.applies or not self._extract.isHidden()
        self._reading.setVisible(file is not None and applies)
        self._note_list.set(notes)
        lines = sum(1 + len(note) // _NOTE_WIDTH for note in notes)
        self._note_area.setFixedHeight(min(lines, _NOTE_LINES) * 21)
        self._notes.setVisible(bool(notes))

    def _offer_sources(self, shown: ListedSource, file: Chosen) -> list[str]:
        """Let a file with a new name stand for a source that the project knows."""
        names = [source.name for source in self.current.sources] if self.current else []
        is_new = bool(names) and shown.source not in names
        self._extract.setVisible(is_new or file.source is not None)
        self._source.set_options({"Nothing: a new source": None} | {f"“{n}”": n for n in names})
        self._source.choose(file.source if file.source in names else None)
        note = (
            f"The project has no source “{shown.source}”. If its ids are those of an earlier "
            "file, choose that under “New extract of”, so that changed records are reviewed again."
        )
        return [note] if is_new else []

    def _set_options(self) -> None:
        mapping = self.files[self._list.currentRow()].options.mapping
        self._edit(options=replace(self._options.options, mapping=mapping))

    def _edit(self, **changes: Any) -> None:
        number = self._list.currentRow()
        self.files[number] = replace(self.files[number], **changes)
        self.changed.emit()

    def _unused_sheets(self) -> list[str]:
        number = self._list.currentRow()
        path = self.files[number].path
        used = [file.options.sheet for file in self.files if file.path == path]
        return [sheet for sheet in self._intake.sources[number].sheets if sheet not in used]

    def _add_sheet(self) -> None:
        path = self.files[self._list.currentRow()].path
        self.files.append(Chosen(path, ReadOptions(sheet=self._unused_sheets()[0])))
        self.changed.emit()

    def _remove_file(self) -> None:
        del self.files[self._list.currentRow()]
        self.changed.emit()


def _place(source: Path | Query) -> Path | Query:
    return source.resolve() if isinstance(source, Path) else source


def _title(shown: ListedSource) -> str:
    if shown.reading is None:
        return f"{shown.source}  ·  cannot be read"
    return f"{shown.source}  ·  {formatting.plural(len(shown.reading.table), 'record')}"
