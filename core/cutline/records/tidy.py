"""What every format goes through once it is a table. Each change leaves a note."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import InputError
from cutline.records import formulas, text
from cutline.records.grid import HEAD_ROWS, footer_length
from cutline.records.headers import counted, listed
from cutline.records.reading import MAX_CELL, Reading, too_long
from cutline.records.rounding import REMEDY, SUSPICION, rounded_share
from cutline.records.typed import as_text, is_numeric


def to_text(reading: Reading, keep_numbers: bool) -> Reading:
    """Every column as text, in which a blank is null."""
    columns, retyped, with_blanks = list[pa.ChunkedArray](), [], {}
    for name, column in zip(reading.table.column_names, reading.table.columns, strict=True):
        if keep_numbers and is_numeric(column.type):
            columns.append(column)
            continue
        if is_numeric(column.type) or pa.types.is_temporal(column.type):
            retyped.append(name)
        try:
            typed = _each_chunk(column, as_text)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(
                f"The column “{name}” of {reading.name} holds {column.type} values that are not "
                "text. Remove the column or convert it."
            ) from error
        columns.append(_each_chunk(typed, text.blank_to_missing))
        if columns[-1].null_count > typed.null_count:
            with_blanks[len(columns) - 1] = typed
    note = f"Read the typed values in {listed(retyped)} as text, with every digit."
    return _with(replace(reading, with_blanks=with_blanks), columns, note if retyped else None)


def restore_formula_text(reading: Reading) -> Reading:
    """Undo the apostrophe that keeps a spreadsheet from running a cell."""
    table = reading.table
    columns = [_each_chunk(column, formulas.unescape) for column in table.columns]
    names = formulas.unescape(pa.array(table.column_names, pa.string())).to_pylist()
    changed = [n for n, a, b in zip(names, columns, table.columns, strict=True) if not a.equals(b)]
    note = (
        f"Removed the apostrophe that guards text starting with =, +, - or @ in {listed(changed)}."
    )
    return _with(
        replace(reading, table=table.rename_columns(names)), columns, note if changed else None
    )


def skip_empty_rows(reading: Reading) -> Reading:
    """Leave out empty rows, repeats of the header, and totals or remarks under the table."""
    table = reading.table
    empty = np.full(len(table), all(column.null_count for column in table.columns))
    repeat = np.full(len(table), table.num_columns > 1)
    for name, column in zip(table.column_names, table.columns, strict=True):
        if empty.any():
            empty &= text.flags(column.is_null())
        if repeat.any() and name.strip():
            repeat &= text.flags(pc.equal(column, name.strip()))
    repeat &= any(name.strip() for name in table.column_names)
    footer = np.zeros(len(table), np.bool_)
    if table.num_columns > 1:
        last = zip(*(column[-HEAD_ROWS:].to_pylist() for column in table.columns), strict=True)
        footer[len(table) - footer_length([[cell or "" for cell in row] for row in last]) :] = True
    notes = [
        f"Skipped {counted(int(rows.sum()), noun)}{what}, "
        f"first at row {reading.row(int(rows.argmax()))}."
        for rows, noun, what in (
            (empty, "empty row", ""),
            (repeat, "row", " repeating the header"),
            (footer & ~empty, "row", " of totals or remarks under the table"),
        )
        if rows.any()
    ]
    if not notes:
        return reading
    keep = ~(empty | repeat | footer)
    table = table.filter(pa.array(keep))
    return replace(reading, table=table, notes=(*reading.notes, *notes), kept=np.flatnonzero(keep))


def name_columns(reading: Reading) -> Reading:
    """Give every column one name of its own. A column with neither name nor values goes."""
    table, notes = reading.table, list(reading.notes)
    names = [" ".join(name.split()) for name in table.column_names]
    empty = [column.null_count == len(table) for column in table.columns]
    keep = [number for number, name in enumerate(names) if name or not empty[number]]
    if len(keep) < len(names):
        notes.append(f"Skipped {counted(len(names) - len(keep), 'empty column')} with no name.")
    unnamed = {number: f"column_{number + 1}" for number in keep if not names[number]}
    if unnamed:
        notes.append(f"Named the columns that had no header {listed(unnamed.values())}.")
    names = [names[number] or unnamed[number] for number in keep]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise InputError(
            f"{reading.name} has more than one column called {listed(repeated)}. "
            "Give each column a name of its own."
        )
    with_blanks = {keep.index(n): typed for n, typed in reading.with_blanks.items() if n in keep}
    table = table.select(keep).rename_columns(names)
    return replace(reading, table=table, notes=tuple(notes), with_blanks=with_blanks)


def note_rounding(reading: Reading) -> Reading:
    table = reading.table
    rounded = [
        n for n in table.column_names if table[n].type == pa.string() and rounded_share(table[n])
    ]
    if not rounded:
        return reading
    note = f"A spreadsheet has rounded long numbers in {listed(rounded)}. {REMEDY}"
    return replace(reading, notes=(*(said for said in reading.notes if said != SUSPICION), note))


def check_cells(reading: Reading) -> None:
    for name, column in zip(reading.table.column_names, reading.table.columns, strict=True):
        if len(name) > MAX_CELL:
            raise too_long(reading.name, "the header")
        if (
            column.type == pa.string()
            and (pc.max(pc.binary_length(column)).as_py() or 0) > MAX_CELL
        ):
            long = text.flags(pc.greater(pc.utf8_length(column), MAX_CELL))
            if long.any():
                row = reading.row(int(long.argmax()))
                raise too_long(reading.name, f"row {row}, column “{name}”")


def _each_chunk(column: pa.ChunkedArray, how: Callable[[pa.Array], pa.Array]) -> pa.ChunkedArray:
    return pa.chunked_array([how(chunk) for chunk in column.chunks], pa.string())


def _with(reading: Reading, columns: list[pa.ChunkedArray], note: str | None) -> Reading:
    table = pa.Table.from_arrays(columns, names=reading.table.column_names)
    return replace(reading, table=table, notes=(*reading.notes, note) if note else reading.notes)
