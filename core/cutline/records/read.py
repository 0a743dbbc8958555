"""The one reader of tables: records, pairs, truth and decisions, from a file or from memory."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import pyarrow as pa

from cutline.errors import InputError
from cutline.records import tidy
from cutline.records.database import Query, read_query
from cutline.records.delimited import read_delimited, read_fixed_width
from cutline.records.headers import find_column, listed
from cutline.records.reading import (
    COMPRESSED,
    DEFAULTS,
    Reading,
    ReadOptions,
    check_width,
    format_of,
    stem_of,
)
from cutline.records.records import Records
from cutline.records.sources import Loaded, combine_sources
from cutline.records.typed import read_arrow, read_json_lines, read_parquet

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Input",
    "Loaded",
    "Query",
    "ReadOptions",
    "Reading",
    "Sources",
    "load_records",
    "place_of",
    "read_records",
    "read_table",
    "rename",
    "sheets_of",
    "source_names",
]

Input: TypeAlias = "Path | str | Query | pa.Table | pd.DataFrame"
Sources: TypeAlias = "Input | Sequence[Input] | Mapping[str, Input]"


def place_of(source: Input) -> Path | Query | None:
    """Text is a database's address or a path. A table in memory has no place."""
    if isinstance(source, str):
        return Query.parse(source) or Path(source)
    return source if isinstance(source, Path | Query) else None


def read_table(
    source: Input, options: ReadOptions = DEFAULTS, *, keep_numbers: bool = False
) -> Reading:
    """Read a table as text. It may have no rows.

    With `keep_numbers`, columns that the format types as numbers or booleans stay so, which spares
    a large table of scores the trip through text. `numbers.to_numbers` takes either form.
    """
    place = place_of(source)
    if isinstance(place, Query):
        reading, stem = tidy.to_text(read_query(place), keep_numbers), place.name
    elif place:
        stem = stem_of(place)
        reading = _read_file(place, options.of(stem), keep_numbers)
    else:
        reading = tidy.to_text(_in_memory(source), keep_numbers)
        stem = ""
    reading = tidy.name_columns(reading)
    if not reading.table.num_columns:
        raise InputError(f"{reading.name} is empty. Choose a file with a header row and records.")
    tidy.check_cells(reading)
    reading = tidy.note_rounding(reading)
    return rename(reading, stem, options.mapping)


def load_records(
    sources: Sources,
    id_column: str | None = None,
    options: ReadOptions = DEFAULTS,
    known: Sequence[str] = (),
    known_id: str | None = None,
    source_column: str | None = None,
    stored: pa.Table | None = None,
) -> Loaded:
    """Read a file or a table, or several, as records with notes. A mapping names the sources.

    With no `id_column`, the ids are in `known_id`, in a column such as `id`, or the row numbers.
    `known` are the column names of a spec or an earlier snapshot, whose spelling is kept.
    A single workbook is several sources if the options give each of them a sheet, and
    any single file is if it has the `source_column`. `stored` are the values that these will meet.
    """
    notes: tuple[str, ...] = ()
    if isinstance(sources, str) or not isinstance(sources, Sequence | Mapping):
        sources = [sources]
    if isinstance(sources, Sequence) and not all(
        isinstance(s, Path | str | Query) for s in sources
    ):
        names = (
            ["records"] if len(sources) == 1 else [f"table_{n + 1}" for n in range(len(sources))]
        )
        sources = dict(zip(names, sources, strict=True))
    if not isinstance(sources, Mapping):
        paths = list(filter(None, map(place_of, sources)))
        names = source_names(paths)
        if names != [_spellings(path)[0] for path in paths]:
            notes = (f"Some files have the same name, so the sources are {listed(names)}.",)
        sources = dict(zip(names, paths, strict=True))
        sheets = [name for name, own in options.by_source.items() if "sheet" in own]
        if len(paths) == 1 and len(sheets) > 1 and sheets_of(paths[0]):
            sources = dict.fromkeys(sheets, paths[0])
            notes = (f"The sheets of {paths[0].name} are the sources {listed(sheets)}.",)
    if not sources:
        raise InputError("There is nothing to read. Give at least one file.")
    if unknown := sorted(set(options.by_source) - set(sources)):
        raise InputError(
            f"An option names {listed(unknown)}, but the sources are {listed(sources)}."
        )
    readings, unused = {}, set(options.mapping)
    for name, source in sources.items():
        reading = read_table(source, replace(options.of(name), mapping={}))
        if not isinstance(source, Path | str) or notes:
            reading = replace(reading, name=name)
        unused -= {key for key in unused if _mapped(reading, name, key)}
        readings[name] = rename(reading, name, options.mapping)
    if unused:
        raise InputError(f"No file has the column {listed(sorted(unused))}. Correct the mapping.")
    loaded = combine_sources(readings, id_column, options, known, known_id, source_column, stored)
    return replace(loaded, notes=notes + loaded.notes)


def read_records(
    sources: Sources,
    id_column: str | None = None,
    options: ReadOptions = DEFAULTS,
) -> Records:
    """The records of `load_records`, for a caller with nobody to show the notes to."""
    return load_records(sources, id_column, options).records


def source_names(paths: Sequence[Path | Query]) -> list[str]:
    """Each file's stem. Files that share one are told apart by their folder or their extension."""
    spellings = list(map(_spellings, paths))
    for path, count in Counter(p.resolve() if isinstance(p, Path) else p for p in paths).items():
        if count > 1:
            raise InputError(f"{path.name} is given twice. To find its duplicates, give it once.")
    for number, own in enumerate(spellings, 1):
        own.append(f"{own[0]}_{number}")
    return [
        next(name for n, name in enumerate(own) if sum(s[n] == name for s in spellings) == 1)
        for own in spellings
    ]


def _spellings(source: Path | Query) -> list[str]:
    if isinstance(source, Query):
        return [source.name] * 4
    whole, stem = source.resolve(), stem_of(source)
    return [stem, f"{whole.parent.name}/{stem}", source.name, whole.as_posix()]


def sheets_of(path: Path | Query) -> tuple[str, ...]:
    """The sheets to choose from, and none unless the file is a workbook that opens."""
    if isinstance(path, Path) and format_of(path) == "workbook":
        from cutline.records.sheets import sheet_names

        with suppress(InputError, OSError):
            return tuple(sheet_names(path))
    return ()


def rename(reading: Reading, source: str, mapping: Mapping[str, str]) -> Reading:
    """Give columns the names that the mapping has for them."""
    new = {old: name for key, name in mapping.items() if (old := _mapped(reading, source, key))}
    reading = replace(reading, mapped=(*reading.mapped, *new.values()))
    new = {old: name for old, name in new.items() if old != name}
    names = [new.get(name, name) for name in reading.table.column_names]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f"The mapping gives {reading.name} two columns called “{name}”. Map one of them "
                "to another name."
            )
    notes = [f"Read the column “{old}” as “{name}”." for old, name in new.items()]
    labels = {new.get(name, name): own for name, own in reading.labels.items()}
    table = reading.table.rename_columns(names)
    return replace(reading, table=table, notes=(*reading.notes, *notes), labels=labels)


def _mapped(reading: Reading, source: str, key: str) -> str | None:
    return find_column(reading.table.column_names, key.removeprefix(f"{source}:"))


def _read_file(path: Path, options: ReadOptions, keep_numbers: bool) -> Reading:
    kind = format_of(path)
    try:
        if path.is_file() and not path.stat().st_size:
            raise InputError(f"{path.name} is empty. Choose a file with a header row and records.")
        path.stat()
        if kind in ("statistical", "workbook") and path.suffix in COMPRESSED:
            raise InputError(f"{path.name} is compressed. Unpack it, and choose the file inside.")
        if path.suffix.lower() in (".db", ".sqlite", ".sqlite3") and kind == "text":
            raise InputError(
                f"{path.name} is a database. Read a table of it by the address "
                f"sqlite:///{path.as_posix()}#TABLE."
            )
        if kind in ("parquet", "arrow"):
            read = read_parquet if kind == "parquet" else read_arrow
            return tidy.to_text(read(path), keep_numbers)
        if kind == "statistical":
            from cutline.records.statistical import read_statistical

            return tidy.to_text(read_statistical(path, options), keep_numbers)
        if kind == "json":
            reading = read_json_lines(path, options)
        elif kind == "workbook":
            from cutline.records.sheets import read_sheet

            reading = read_sheet(path, options)
        elif options.layout is not None:
            reading = read_fixed_width(path, options.layout, options)
        else:
            reading = read_delimited(path, options)
        reading = tidy.skip_empty_rows(tidy.to_text(reading, False))
        return tidy.restore_formula_text(reading) if kind == "text" else reading
    except FileNotFoundError as error:
        raise InputError(f"There is no file {error.filename or path}. Check the path.") from error
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise InputError(
            f"Cannot read {path}: {str(error).rstrip('.')}. Check that the file is whole, that you "
            "may open it, and that its extension names its format."
        ) from error


def _in_memory(source: pa.Table | pd.DataFrame) -> Reading:
    if isinstance(source, pa.Table):
        check_width("The table", source.num_columns)
        return Reading("The table", source, form="Arrow table")
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        kind = type(source).__name__
        raise InputError(f"Cannot read the {kind}. Give a path, a pandas frame or an Arrow table.")
    check_width("The table", source.shape[1])
    frame = source.reset_index() if any(source.index.names) else source
    columns = []
    for _, column in frame.items():
        try:
            columns.append(pa.array(column, from_pandas=True))
        except (pa.ArrowException, OverflowError):
            # A column of mixed Python objects has no Arrow type.
            columns.append(
                pa.array(column.map(str, na_action="ignore"), pa.string(), from_pandas=True)
            )
    table = pa.Table.from_arrays(columns, names=[str(name) for name in frame.columns])
    return Reading("The table", table, form="pandas table")
