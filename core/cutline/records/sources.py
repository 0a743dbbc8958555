"""From the tables of one or more sources to records: shared column names and checked ids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.conventions import reconcile
from cutline.records.counterparts import match_columns, suggest_counterparts
from cutline.records.headers import counted, find_column, header_key, listed, require_column
from cutline.records.labels import by_labels
from cutline.records.meanings import unrelated
from cutline.records.reading import DEFAULTS, Reading, ReadOptions
from cutline.records.records import Records, Source
from cutline.records.rounding import REMEDY, rounded_share
from cutline.records.stacked import unstacked
from cutline.threads import slices

ROW_NUMBERS = ""
"""As the id column, asks for row numbers even where a column looks like an id."""
BY_ROW_NUMBERS = (
    "With no id column, records are known by their row numbers. Decisions carry "
    "over to a later extract by the records’ values."
)

_ID_NAMES = ("unique_id", "id", "record_id", "rec_id", "row_id", "uid")


@dataclass(frozen=True)
class Loaded:
    """Records, and a sentence for everything that was skipped, assumed or changed in reading."""

    records: Records
    notes: tuple[str, ...]
    matched: tuple[Mapping[str, str], ...] = ()
    """For each source, the columns that were found to be another's, with their new names."""
    worded: frozenset[str] = frozenset()
    """The columns in which codes were read as their labels."""


def combine_sources(
    readings: Mapping[str, Reading],
    id_column: str | None = None,
    options: ReadOptions = DEFAULTS,
    known: Sequence[str] = (),
    known_id: str | None = None,
    source_column: str | None = None,
    stored: pa.Table | None = None,
) -> Loaded:
    """Stack the sources, which are keyed by name. The rest is as for `read.load_records`."""
    first = next(iter(readings.values())).table
    named = (find_column(first.column_names, n) for n in (id_column, known_id, *_ID_NAMES) if n)
    readings = unstacked(readings, source_column, next(filter(None, named), None))
    notes = [f"{reading.name}: {note}" for reading in readings.values() for note in reading.notes]
    for reading in readings.values():
        if not len(reading.table):
            raise InputError(f"{reading.name} has a header but no records. Choose another file.")
    files = list(readings.values())
    names = align([reading.table.column_names for reading in files], known)
    tables = [reading.table.rename_columns(own) for reading, own in zip(files, names, strict=True)]
    id_columns = _id_columns(files, tables, id_column, known_id)
    if id_columns:
        ids = [_checked_ids(f, t[c], c) for f, t, c in zip(files, tables, id_columns, strict=True)]
        tables = [table.drop_columns(c) for table, c in zip(tables, id_columns, strict=True)]
        if id_column is None:
            notes.append(f"The ids are in {listed(dict.fromkeys(id_columns))}.")
    else:
        ids = [pa.array(np.arange(1, len(table) + 1)).cast(pa.string()) for table in tables]
        notes.append(BY_ROW_NUMBERS)
    apart = {find_column(own, name) or name for own in names for name in options.apart}
    fixed = [{*file.mapped, *id_columns, *apart} for file in files]
    matched = match_columns(tables, fixed, known)
    notes += [_matched(file, new) for file, new in zip(files, matched, strict=True) if new]
    tables = [table.rename_columns(new) for table, new in zip(tables, matched, strict=True)]
    names = [[new.get(n, n) for n in own] for own, new in zip(names, matched, strict=True)]
    tables, labelled, worded = by_labels(files, names, tables, stored)
    notes += [*labelled, *_unshared(files, tables)]
    # A spec that is yet to be drafted takes the stated conventions, so values stay as typed.
    stated = options if known else DEFAULTS
    tables, rewritten = reconcile([reading.name for reading in files], tables, stated)
    sources = tuple(Source(name, len(reading.table)) for name, reading in readings.items())
    table = pa.concat_tables(tables, promote_options="default")
    empty = [name for name in table.column_names if table[name].null_count == len(table)]
    if empty:
        notes.append(f"There are no values to compare in {listed(empty)}.")
    with_blanks = _with_blanks(files, names, table)
    records = Records(
        sources,
        pa.concat_arrays(ids),
        table.combine_chunks(),
        next(iter(id_columns), None),
        with_blanks,
    )
    return Loaded(records, (*notes, *rewritten), tuple(matched), frozenset(worded))


def align(headers: Sequence[Sequence[str]], known: Sequence[str] = ()) -> list[list[str]]:
    """Each source's column names, spelt as they were the first time that they appeared."""
    seen, aligned = list(known), []
    for header in headers:
        free = {header_key(name): name for name in reversed(seen) if name not in header}
        names = [name if name in seen else free.pop(header_key(name), name) for name in header]
        seen += [name for name in names if name not in seen]
        aligned.append(names)
    return aligned


def suggest_id(table: pa.Table, known_id: str | None = None) -> str | None:
    """A column called `id` or the like, or a first column such as `person_id` with no repeats."""
    columns = table.column_names
    for name in filter(None, (known_id, *_ID_NAMES)):
        if column := find_column(columns, name):
            return column
    first: str = columns[0]
    words = first.replace("_", " ").replace("-", " ").lower().split()
    named = {"id", "key", "ref", "record", "row"} & set(words) or first.endswith(("ID", "Id"))
    if named and pc.count_distinct(table[first]).as_py() == len(table):
        return first
    return None


def _serial(table: pa.Table) -> str | None:
    """A first column that only counts the rows, whatever it is called."""
    first, name = table.column(0), str(table.column_names[0])
    start = first[0].as_py()
    if start not in ("0", "1") or len(table) < 3 or table.num_columns < 2:
        return None
    counted_up = pa.array(np.arange(len(table)) + int(start)).cast(pa.string())
    return name if text.flat(first).equals(counted_up) else None


def _with_blanks(
    files: list[Reading], names: list[list[str]], table: pa.Table
) -> dict[str, pa.ChunkedArray]:
    """The columns of `table` in which some file had blank text, with that text put back."""
    typed = [
        {
            own[place]: text.flat(column if file.kept is None else column.take(file.kept))
            for place, column in file.with_blanks.items()
        }
        for file, own in zip(files, names, strict=True)
    ]
    found = {}
    for name in table.column_names:
        if any(name in columns for columns in typed):
            parts = [
                columns.get(name, pa.nulls(len(file.table), pa.string()))
                for file, columns in zip(files, typed, strict=True)
            ]
            found[name] = pc.coalesce(table[name], pa.chunked_array(parts))
    return found


def _id_columns(
    files: list[Reading], tables: list[pa.Table], wanted: str | None, known_id: str | None
) -> list[str]:
    """The id column of each source, or none at all."""
    if wanted == ROW_NUMBERS:
        return []
    if wanted is not None:
        pairs = zip(files, tables, strict=True)
        return [require_column(table.column_names, wanted, file.name) for file, table in pairs]
    found = [suggest_id(table, known_id) for table in tables]
    serials = [column or _serial(table) for column, table in zip(found, tables, strict=True)]
    found = serials if all(serials) else found
    if any(found) and not all(found):
        column, other = next(filter(None, found)), files[found.index(None)].name
        raise InputError(
            f"“{column}” looks like the id, but {other} has no such column. Map its id column "
            "to that name, or use row numbers by naming an empty id column.",
            Setting("mapping", f"OLD={column}"),
            Setting("id_column", "COLUMN"),
        )
    return [column for column in found if column]


def _checked_ids(reading: Reading, column: pa.ChunkedArray, name: str) -> pa.Array:
    ids = text.flat(column)
    if ids.null_count:
        rows = np.flatnonzero(text.flags(ids.is_null()))
        where = _rows(reading, rows.tolist())
        raise InputError(
            f"The id column “{name}” of {reading.name} is blank on {where}. "
            "Give every record an id, or choose another id column.",
            Setting("id_column", "COLUMN"),
        )
    if not _all_differ(ids):
        if rounded_share(ids):
            raise InputError(
                f"A spreadsheet has rounded the ids in “{name}” of {reading.name}, so that some "
                f"are the same. {REMEDY} Or choose another id column.",
                Setting("id_column", "COLUMN"),
            )
        codes = np.asarray(ids.dictionary_encode().indices)
        repeated = np.flatnonzero(np.bincount(codes) > 1)
        groups = [np.flatnonzero(codes == code).tolist() for code in repeated[:5]]
        shown = "; ".join(f"“{ids[rows[0]].as_py()}” on {_rows(reading, rows)}" for rows in groups)
        raise InputError(
            f"The id column “{name}” of {reading.name} has "
            f"{counted(len(repeated), 'repeated id')}: {shown}. "
            "Give every record an id of its own, or choose another id column.",
            Setting("id_column", "COLUMN"),
        )
    return ids


def _all_differ(ids: pa.Array) -> bool:
    # Ids nearly always differ at one end, and sorting numbers is far faster than hashing text.
    edges, words = text.spelling(ids)
    marks = np.diff(edges).astype(np.uint64)
    for part in slices(len(ids), 1 << 16):
        starts, ends = edges[:-1][part], edges[1:][part]
        for at in (starts, np.maximum(starts, ends - 8)):
            near = np.minimum(at, len(words) - 1)
            word = words[near] >> (8 * (at - near)).astype(np.uint64)
            marks[part] ^= word << (8 * (8 + at - ends).clip(0)).astype(np.uint64)
            marks[part] ^= marks[part] >> np.uint64(32)
            marks[part] *= np.uint64(0x9E3779B97F4A7C15)
    marks.sort()
    return bool((marks[1:] != marks[:-1]).all()) or len(ids.unique()) == len(ids)


def _rows(reading: Reading, rows: list[int]) -> str:
    shown = ", ".join(str(reading.row(row)) for row in rows[:5])
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    return f"row{'s' if rows[1:] else ''} {shown}{more}"


def _matched(file: Reading, matched: Mapping[str, str]) -> str:
    pairs = ", ".join(f"“{old}” as “{new}”" for old, new in matched.items())
    return (
        f"{file.name}: Matched by name and contents, and read {pairs}. To keep a column apart, "
        "map it to its own name."
    )


def _unshared(files: list[Reading], tables: list[pa.Table]) -> list[str]:
    """Notes on the columns that only one source has, which no pair between sources can use."""
    if len(tables) < 2:
        return []
    notes = []
    for file, table in zip(files, tables, strict=True):
        others = {name for other in tables if other is not table for name in other.column_names}
        alone = unrelated(table.column_names, others)
        free = {
            name: other[name]
            for other in tables
            for name in other.column_names
            if name not in table.column_names
        }
        likely = suggest_counterparts({name: table[name] for name in alone}, free) if alone else {}
        maps = [f"{old}={new}" for old, new in likely.items()] or ["OLD=NEW"]
        guess = "".join(f" “{old}” may be “{new}”." for old, new in likely.items())
        if alone and len(alone) == table.num_columns:
            raise InputError(
                f"{file.name} shares no column with the other files. It has {listed(alone)} and "
                f"they have {listed(sorted(others))}. Map them to each other.{guess}",
                *(Setting("mapping", each) for each in maps),
            )
        if alone:
            notes.append(
                f"{file.name}: No other file has {listed(alone)}. To compare such a column, map it "
                f"to its counterpart.{guess}"
            )
    return notes
