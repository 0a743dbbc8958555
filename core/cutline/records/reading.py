"""What a reader is told, what it returns, and the limits that it keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.records.numbers import Mark

MAX_COLUMNS = 1_000
MAX_CELL = 10_000
"""Characters in one cell."""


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
    day_first: bool | None = None
    decimal: Mark | None = None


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

    def row(self, index: int) -> int:
        """The number under which a person finds a row of `table` in the file."""
        return self.first_row + int(index if self.kept is None else self.kept[index])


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
