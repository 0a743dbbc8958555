"""What a reader is told, what it returns, and the limits that it keeps."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cutline.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from cutline.arrays import Ints

Mark = Literal[".", ","]
Format = Literal["text", "workbook", "parquet", "arrow", "json", "statistical"]

MAX_COLUMNS = 1_000
MAX_CELL = 100_000
"""Characters in one cell."""

COMPRESSED = (".gz", ".bz2", ".zst")
_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".arrow", ".arrows", ".feather", ".ipc"), "arrow"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".sas7bdat", ".xpt", ".dta", ".sav", ".zsav"), "statistical"),
}


@dataclass(frozen=True)
class ReadOptions:
    """The answers to whatever a file leaves open."""

    encoding: str = "utf-8"
    sheet: str | None = None
    delimiter: str | None = None
    """None takes whichever of comma, semicolon, tab and bar makes a table."""
    layout: Path | None = None
    """A table of `name, start, width`. Giving it reads the file as fixed-width text."""
    header_row: int | None = None
    """The row of column names, from 1. Zero says that there is none, and None finds it."""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """New names for columns. A key of the form `source:column` applies to that source only."""
    apart: tuple[str, ...] = ()
    """Columns that are not to be matched to another file's."""
    day_first: bool | None = None
    decimal: Mark | None = None
    by_source: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Options that differ for some sources, such as `{"survey": {"encoding": "cp1252"}}`."""

    def of(self, source: str) -> ReadOptions:
        """The options for one source."""
        return replace(self, by_source={}, **self.by_source.get(source, {}))


DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Reading:
    """A table of text in which a blank cell is null, and how it was come by."""

    name: str
    """What messages call the file."""
    table: pa.Table
    notes: tuple[str, ...] = ()
    """A sentence for each thing that was skipped, renamed or retyped."""
    form: str = ""
    """The format in words, such as `Text separated by semicolons`."""
    first_row: int = 1
    kept: Ints | None = None
    """Where rows were skipped, the position of each remaining row among all of them."""
    with_blanks: Mapping[int, pa.ChunkedArray] = field(default_factory=dict)
    """By position, the columns that held empty or blank text, as typed and with every row."""
    mapped: tuple[str, ...] = ()
    """The columns whose names a mapping gave or confirmed."""
    labels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each column of labelled numbers, the label of each code."""

    def row(self, index: int) -> int:
        """The number under which a person finds a row of `table` in the file."""
        return self.first_row + int(index if self.kept is None else self.kept[index])


def format_of(path: Path) -> Format:
    """What a file's name says it is. A folder holds Parquet parts, and anything unknown is text."""
    return "parquet" if path.is_dir() else _FORMATS.get(_unpacked(path).suffix.lower(), "text")


def stem_of(path: Path) -> str:
    """`people` for `people.csv` and for `people.csv.gz`."""
    return _unpacked(path).stem or path.resolve().name


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix in COMPRESSED else path


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns and the limit is {MAX_COLUMNS:,}. "
            "Keep only the columns that identify a record."
        )


def too_long(name: str, where: str) -> InputError:
    return InputError(
        f"{name} has a cell of more than {MAX_CELL:,} characters, which is the limit, in {where}. "
        "Shorten the cell or remove its column, and check for a quotation mark left open."
    )
