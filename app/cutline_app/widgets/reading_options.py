"""The controls that say how to read a file. Only those that apply to its format are shown."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from cutline.records.database import Query
from cutline.records.reading import DEFAULTS, Mark, ReadOptions, format_of
from cutline.records.write import FORMATS
from cutline_app.widgets.controls import Button, Choice, count_box
from cutline_app.widgets.dialogs import choose_file, choose_save_path
from cutline_app.widgets.forms import FieldRows

TABLE_FILES = (
    "Tables (*.csv *.tsv *.txt *.dat *.gz *.xlsx *.xlsm *.xls *.ods *.parquet *.arrow *.feather "
    "*.jsonl *.ndjson *.sas7bdat *.xpt *.dta *.sav *.zsav);;All files (*)"
)
"""For a file chooser."""

_ENCODINGS = {
    "UTF-8": "utf-8",
    "Western (Windows)": "cp1252",
    "UTF-16": "utf-16",
    "Central European (1250)": "cp1250",
    "Cyrillic (1251)": "cp1251",
    "Greek (1253)": "cp1253",
    "Turkish (1254)": "cp1254",
    "Hebrew (1255)": "cp1255",
    "Arabic (1256)": "cp1256",
    "Baltic (1257)": "cp1257",
    "Chinese (GB18030)": "gb18030",
    "Chinese (Big5)": "big5",
    "Japanese (Shift JIS)": "cp932",
    "Korean (EUC-KR)": "cp949",
    "Western (DOS)": "cp850",
    "Western (Mac)": "mac-roman",
}
_AUTOMATIC = "Automatic"
_FIND_HEADER = -1
_NO_LAYOUT = "Choose a layout…"


def choose_table_path(parent: QWidget, title: str, name: str) -> Path | None:
    """Where to write a table, in any format that Cutline writes."""
    kinds = f"Tables ({' '.join(f'*{end}' for end in FORMATS)})"
    return choose_save_path(parent, title, name, kinds)


def date_order_choice() -> Choice[bool | None]:
    return Choice("Dates", {_AUTOMATIC: None, "Day first": True, "Month first": False})


def decimal_choice() -> Choice[Mark | None]:
    return Choice("Decimal mark", {_AUTOMATIC: None, "Point (1.5)": ".", "Comma (1,5)": ","})


def control_rows(*controls: QWidget) -> FieldRows:
    """Rows that line up with those of a `ReadingOptions`."""
    return FieldRows(*controls, gap=6, width=94)


class ReadingOptions(QWidget):
    """`changed` follows the user's edits only.

    With `conventions` it also asks how dates and decimals are written.
    """

    changed = Signal()

    def __init__(self, *, conventions: bool = False) -> None:
        super().__init__()
        self._layout_file: Path | None = None
        self._sheet: Choice[str | None] = Choice("Sheet", {_AUTOMATIC: None})
        self._encoding = Choice("Encoding", _ENCODINGS)
        self._delimiter: Choice[str | None] = Choice(
            "Delimiter",
            {_AUTOMATIC: None, "Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|"}
            | {"Space": " ", "Colon": ":", "Tilde": "~", "Caret": "^"},
        )
        self._header = count_box("Header row", _FIND_HEADER, _FIND_HEADER, 999)
        self._header.setSpecialValueText(_AUTOMATIC)
        self._header.setKeyboardTracking(False)
        self._header.setToolTip("The row that names the columns, or 0 if there is none")
        self._fixed = Button(_NO_LAYOUT, self._toggle_layout, tip="A CSV of name, start and width")
        self._fixed.setAccessibleName("Fixed width")
        self._dates, self._decimal = date_order_choice(), decimal_choice()
        self._formats: dict[QWidget, tuple[str, ...]] = {
            self._sheet: ("workbook",),
            self._encoding: ("text", "json", "statistical"),
            self._delimiter: ("text",),
            self._header: ("text", "workbook"),
            self._fixed: ("text",),
        }
        if conventions:
            self._formats |= dict.fromkeys(
                (self._dates, self._decimal), ("text", "workbook", "json")
            )
        self._form = control_rows(*self._formats)
        self.setLayout(self._form)
        for choice in (self._sheet, self._encoding, self._delimiter, self._dates, self._decimal):
            choice.currentIndexChanged.connect(self.changed)
        self._header.valueChanged.connect(self.changed)

    def show_for(
        self, path: Path | Query, options: ReadOptions = DEFAULTS, sheets: tuple[str, ...] = ()
    ) -> None:
        """Show a file's options. `sheets` comes from `cutline.records.read.sheets_of`."""
        self._sheet.set_options({_AUTOMATIC: None} | {f"“{name}”": name for name in sheets})
        self._sheet.choose(options.sheet if options.sheet in sheets else None)
        self._encoding.choose(options.encoding)
        self._delimiter.choose(options.delimiter)
        self._dates.choose(options.day_first)
        self._decimal.choose(options.decimal)
        with QSignalBlocker(self._header):
            row = options.header_row
            self._header.setValue(_FIND_HEADER if row is None else row)
        self._set_layout(options.layout)
        kind = format_of(path) if isinstance(path, Path) else "database"
        for control, formats in self._formats.items():
            self._form.setRowVisible(control, kind in formats)

    @property
    def applies(self) -> bool:
        """False for a format that leaves nothing to choose."""
        return any(map(self._form.isRowVisible, self._formats))

    @property
    def options(self) -> ReadOptions:
        row = self._header.value()
        return ReadOptions(
            encoding=self._encoding.value,
            sheet=self._sheet.value,
            delimiter=self._delimiter.value,
            layout=self._layout_file,
            header_row=None if row == _FIND_HEADER else row,
            day_first=self._dates.value,
            decimal=self._decimal.value,
        )

    def _toggle_layout(self) -> None:
        before = self._layout_file
        self._set_layout(None if before else choose_file(self, "Choose a layout", TABLE_FILES))
        if self._layout_file != before:
            self.changed.emit()

    def _set_layout(self, path: Path | None) -> None:
        self._layout_file = path
        self._fixed.setText("Remove the layout" if path else _NO_LAYOUT)
        self._delimiter.setEnabled(path is None)
