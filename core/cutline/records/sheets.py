"""Workbooks: one sheet's cells as the text that a person sees in them."""

from dataclasses import replace
from datetime import datetime, time
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from cutline.errors import InputError, Setting
from cutline.records.grid import from_rows
from cutline.records.headers import find_column, listed
from cutline.records.reading import Reading, ReadOptions, check_width

DIGITS_KEPT = 15
"""A spreadsheet rounds any number that has more digits."""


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
    rows = ([cell if isinstance(cell, str) else _text(cell) for cell in row] for row in cells)
    reading = from_rows(path.name, rows, options, f"Workbook, sheet “{name}”")
    notes = list(reading.notes)
    if others:
        notes.append(f"Read the sheet “{name}” and not {listed(others)}.")
    large = 10**DIGITS_KEPT
    if any(isinstance(cell, float | int) and abs(cell) >= large for row in cells for cell in row):
        notes.append(
            f"Some numbers have more than {DIGITS_KEPT} digits, and a spreadsheet rounds those. If "
            "they are ids, export them again from their origin into cells formatted as text."
        )
    return replace(reading, notes=tuple(notes))


def _open(path: Path) -> CalamineWorkbook:
    try:
        return CalamineWorkbook.from_path(path)
    except CalamineError as error:
        raise InputError(
            f"{path.name} cannot be read as a workbook ({error}). Save it again, with no password."
        ) from error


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
    names = _visible(book) or book.sheet_names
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
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)
