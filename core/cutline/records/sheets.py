"""Workbooks: one sheet's cells as the text that a person sees in them."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from cutline.errors import InputError, Setting
from cutline.records.grid import from_rows
from cutline.records.headers import counted, find_column, listed
from cutline.records.reading import Reading, ReadOptions, check_width
from cutline.records.rounding import DIGITS_KEPT, SUSPICION
from cutline.records.text import EXACT_BELOW

_ZEROS = r"0(?:\\?[- ]?0)+"
"""A number format such as `00000` or `000\\-00\\-0000`."""


def sheet_names(path: Path) -> list[str]:
    """The visible sheets of a workbook."""
    with _open(path) as book:
        return _visible(book)


def read_sheet(path: Path, options: ReadOptions) -> Reading:
    with _open(path) as book:
        name = _choose(book, path, options.sheet)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        check_width(path.name, sheet.width)
        cells = sheet.to_python(skip_empty_area=False) if sheet.height else []
        others = [other for other in book.sheet_names if other != name]
    try:
        padded = _show_zeros(path, name, cells)
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise.
        raise _unreadable(path, "its number formats are damaged") from error
    rows = ([cell if isinstance(cell, str) else _text(cell) for cell in row] for row in cells)
    reading = from_rows(path.name, rows, options, f"Workbook, sheet “{name}”")
    notes = list(reading.notes)
    if padded:
        notes.append(f"Kept the leading zeros that the sheet shows in {counted(padded, 'cell')}.")
    if others:
        notes.append(f"Read the sheet “{name}” and not {listed(others)}.")
    large = 10**DIGITS_KEPT
    if any(isinstance(cell, float | int) and abs(cell) >= large for row in cells for cell in row):
        notes.append(SUSPICION)
    return replace(reading, notes=tuple(notes))


def _show_zeros(path: Path, sheet: str, cells: list[list[Any]]) -> int:
    """Turn each number that its format pads with zeros into the text shown, and count them."""
    if path.suffix.lower() not in (".xlsx", ".xlsm") or not cells:
        return 0
    with zipfile.ZipFile(path) as book:
        styles = book.read("xl/styles.xml") if "xl/styles.xml" in book.namelist() else b""
    if not re.search(rf'formatCode="{_ZEROS}"'.encode(), styles):
        return 0
    # Calamine reads no formats, and openpyxl is too slow to read every workbook with.
    import openpyxl

    padded = 0
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        styled = openpyxl.load_workbook(file, read_only=True, data_only=True)[sheet]
        for row, formats in zip(
            cells, styled.iter_rows(1, len(cells), 1, len(cells[0])), strict=False
        ):
            for place, (value, cell) in enumerate(zip(row, formats, strict=False)):
                whole = type(value) in (int, float) and value >= 0 and value == int(value)
                if whole and re.fullmatch(_ZEROS, cell.number_format or ""):
                    row[place] = _text(value).zfill(cell.number_format.count("0"))
                    padded += row[place].startswith("0")
    return padded


@contextmanager
def _open(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            yield book
    except CalamineError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path.name} cannot be read as a workbook ({cause}). Save it again, with no password."
    )


def _visible(book: CalamineWorkbook) -> list[str]:
    return [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]


def _choose(book: CalamineWorkbook, path: Path, wanted: str | None) -> str:
    """The sheet that was asked for, or the only one that can hold a table."""
    if wanted is not None:
        name = find_column(book.sheet_names, wanted)
        if name is None and wanted.isdecimal() and 1 <= int(wanted) <= len(book.sheet_names):
            name = book.sheet_names[int(wanted) - 1]
        if name is None:
            raise InputError(
                f"{path.name} has no sheet “{wanted}”. Choose one of {listed(book.sheet_names)}."
            )
        return name
    if not (names := _visible(book) or book.sheet_names):
        raise _unreadable(path, "it has no sheets")
    if len(names) > 1:
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        names = [s.name for s in sheets if s.height > 1 and s.width > 1] or names[:1]
    if len(names) > 1:
        raise InputError(
            f"{path.name} has tables on the sheets {listed(names)}. Choose one.",
            Setting("sheet", "NAME"),
        )
    return names[0]


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float | int) and abs(cell) >= EXACT_BELOW:
        # The digits that follow would be those of the nearest binary number, and look genuine.
        return format(Decimal(f"{cell:.{DIGITS_KEPT}g}"), "f")
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)
