"""The records to look up, as typed, pasted or read, under the columns of a run."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from cutline.errors import InputError
from cutline.records import text
from cutline.records.conventions import reconcile
from cutline.records.headers import counted, find_column, listed
from cutline.records.read import Input, load_records
from cutline.records.reading import DEFAULTS, ReadOptions
from cutline.records.records import Records, Source
from cutline.records.sources import BY_ROW_NUMBERS
from cutline.review.shown import Shown

Typed = Mapping[str, str | None]


@dataclass(frozen=True, eq=False)
class Enquiries:
    """They have every column of the run. `notes` say what was assumed in reading them."""

    records: Records
    notes: tuple[str, ...] = ()


def typed(shown: Shown, values: Typed) -> Enquiries:
    """One record, by column. Its id is 1."""
    columns, cells = shown.run.records.columns, {}
    for name, value in values.items():
        if (column := find_column(columns, name)) is None:
            raise InputError(f"There is no column “{name}”. Give {listed(shown.compared)}.")
        cells[column] = None if value is None else str(value).strip() or None
    table = pa.table({name: pa.array([cells.get(name)], pa.string()) for name in columns})
    return Enquiries(Records((Source("", 1),), pa.array(["1"]), table))


def read(
    shown: Shown, source: Input, id_column: str | None = None, options: ReadOptions = DEFAULTS
) -> Enquiries:
    """A table, whose columns and conventions are matched to the run's as a second file's are."""
    known = shown.run.records
    loaded = load_records(
        source, id_column, options, known.columns, known.id_column, stored=known.table
    )
    records, notes = loaded.records, [note for note in loaded.notes if note != BY_ROW_NUMBERS]
    absent = [name for name in shown.compared if name not in records.columns]
    if len(absent) == len(shown.compared):
        raise InputError(
            f"These records have {listed(records.columns) or 'only ids'}, but the model compares "
            f"{listed(absent)}. Give their columns those names."
        )
    if absent:
        notes.append(f"These records lack {listed(absent)}, so their weights rest on the rest.")
    table = records.table.select([name for name in known.columns if name in records.columns])
    sample = known.table.select(table.column_names).slice(0, 5_000)
    (_, table), rewritten = reconcile(["", records.sources[0].name], [sample, table], DEFAULTS)
    notes += [note for note in rewritten if not note.startswith(":")]
    blank = pa.nulls(len(records), pa.string())
    table = pa.table({n: table[n] if n in table.column_names else blank for n in known.columns})
    return Enquiries(replace(records, table=table), tuple(notes))


def unrestricted(shown: Shown, asked: Enquiries) -> Enquiries:
    """Less the restricted values. Weighing one would tell whose it is."""
    table = asked.records.table
    given = [name for name in shown.hidden if table[name].null_count < len(table)]
    for name in given:
        table = table.set_column(
            table.column_names.index(name), name, pa.nulls(len(table), pa.string())
        )
    compared = [name for name in given if name in shown.compared]
    note = f"Only owners look up by {listed(compared)}, so the weights rest on the rest."
    notes = (*asked.notes, note) if compared else asked.notes
    return Enquiries(replace(asked.records, table=table, with_blanks={}), notes) if given else asked


def pasted(shown: Shown, clip: str) -> Enquiries:
    """Rows from a spreadsheet or a text file. With no header, the cells go by position."""
    first = clip.strip("\r\n").partition("\n")[0]
    delimiter = "\t" if "\t" in first else max(",;|", key=first.count)
    try:
        lines = csv.reader(io.StringIO(clip, newline=""), delimiter=delimiter)
        rows = [row for row in lines if any(map(str.strip, row))]
    except csv.Error as error:
        raise InputError(f"The pasted text is not a table: {error}.") from error
    known = shown.run.records
    if not rows:
        raise InputError("There is nothing to paste. Copy one row or more first.")
    named = [cell for cell in rows[0] if find_column(known.columns, cell)]
    header = rows.pop(0) if 2 * len(named) >= len(rows[0]) else _by_position(shown, rows[0])
    if not rows or any(len(row) != len(header) for row in rows):
        raise InputError(f"Copy rows that each have {counted(len(header), 'cell')}, as the first.")
    columns = [text.flat(pa.array(cells, pa.string())) for cells in zip(*rows, strict=True)]
    return read(shown, pa.table(columns, names=header))


def _by_position(shown: Shown, cells: Sequence[str]) -> list[str]:
    known = shown.run.records
    for header in (known.columns, [known.id_column or "id", *known.columns], shown.compared):
        if len(header) == len(cells):
            return list(header)
    raise InputError(
        f"A pasted row has {counted(len(cells), 'cell')}, which fit no order of columns. "
        f"Copy the header too, or give {listed(shown.compared)} in that order."
    )
