"""Reading the chosen files for the screen: one that fails does not hide the others."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from cutline.errors import InputError
from cutline.progress import Progress
from cutline.records.counterparts import Columns
from cutline.records.labels import with_labels
from cutline.records.meanings import unrelated
from cutline.records.read import Query, read_table, rename, sheets_of, source_names
from cutline.records.reading import DEFAULTS, Reading, ReadOptions
from cutline.records.records import Records
from cutline.records.sources import Loaded, align


@dataclass(frozen=True)
class Chosen:
    """A file, and how the user wants it read."""

    path: Path | Query
    options: ReadOptions = DEFAULTS
    source: str | None = None
    """The project's source that the file is a new extract of. None names it after the file."""


@dataclass(frozen=True, eq=False)
class ListedSource:
    """One source as the screen lists it. Those of a project's snapshot have no file."""

    source: str
    chosen: Chosen | None = None
    reading: Reading | None = None
    """Before any mapping. None when the file could not be read."""
    sheets: tuple[str, ...] = ()
    error: str = ""
    stamp: tuple[int, int] | None = None

    @property
    def mapped(self) -> Reading | None:
        if self.reading is None or self.chosen is None:
            return self.reading
        return rename(self.reading, self.source, self.chosen.options.mapping)


@dataclass(frozen=True, eq=False)
class Intake:
    """Either records, or the error that stands in their way."""

    sources: tuple[ListedSource, ...] = ()
    records: Records | None = None
    notes: tuple[str, ...] = ()
    error: str = ""
    matched: tuple[Mapping[str, str], ...] = ()
    worded: frozenset[str] = frozenset()

    def headers(self, known: Sequence[str] = ()) -> list[list[str]]:
        """Each source's columns under the names by which the sources meet."""
        readings = [shown.mapped for shown in self.sources]
        headers = align([each.table.column_names if each else [] for each in readings], known)
        for own, new in zip(headers, self.matched, strict=False):
            own[:] = [new.get(name, name) for name in own]
        return headers

    def table(self, number: int, known: Sequence[str]) -> pa.Table:
        """A source under its own headers, with labels for codes wherever the records have them."""
        if (reading := self.sources[number].mapped) is None:
            return pa.table({})
        names = zip(reading.table.column_names, self.headers(known)[number], strict=True)
        worded = [own for own, shared in names if shared in self.worded]
        return with_labels(reading.table, reading.labels, worded)

    def others(self, number: int, known: Sequence[str]) -> Columns:
        """The columns of every source but this one."""
        found: dict[str, pa.ChunkedArray] = {}
        for place, names in enumerate(self.headers(known)):
            if place != number and (reading := self.sources[place].reading):
                found |= dict(zip(names, reading.table.columns, strict=True))
        return found

    def unmatched(self, known: Sequence[str], stored: Sequence[str]) -> list[int]:
        """`known` are the project's `stored` columns and its id column."""
        found = []
        for number, header in enumerate(self.headers(known)):
            own, other = set(header), {*known, *self.others(number, known)}
            # The ids are not among the records' columns, and need no counterpart.
            ids = (own | other) - {*self.records.columns, *stored} if self.records else set()
            if unrelated(own - ids, other) and unrelated(other - ids, own):
                found.append(number)
        return found


def take_in(
    files: Sequence[Chosen],
    combine: Callable[[Mapping[str, Reading]], Loaded],
    earlier: Intake,
    progress: Progress,
) -> Intake:
    """Read the files, except those that `earlier` already read in the same way."""
    sources: list[ListedSource] = []
    paths = Counter(file.path for file in files)
    names = dict(zip(paths, source_names(list(paths)), strict=True))
    for file in files:
        name = (paths[file.path] > 1 and file.options.sheet) or names[file.path]
        progress(f"Reading {file.path.name}", len(sources) / len(files))
        sources.append(_read(file, file.source or name, earlier))
    try:
        readings = {}
        for shown in sources:
            if shown.source in readings:
                raise InputError(f"Two files are the source “{shown.source}”. Change one of them.")
            if (reading := shown.mapped) is None:
                raise InputError(shown.error)
            readings[shown.source] = reading
        loaded = combine(readings)
    except InputError as error:
        return Intake(tuple(sources), error=str(error))
    return Intake(tuple(sources), loaded.records, loaded.notes, "", loaded.matched, loaded.worded)


def snapshot(records: Records) -> Intake:
    """A project's own records, each source with the columns in which it has values."""
    table = records.to_table().rename_columns([records.id_column or "id", *records.columns])
    sources = []
    for source, start in zip(records.sources, records.starts.tolist(), strict=False):
        own = table.slice(start, source.size)
        filled = [at for at, values in enumerate(own.columns) if values.null_count < len(own)]
        sources.append(ListedSource(source.name, reading=Reading(source.name, own.select(filled))))
    return Intake(tuple(sources), records)


def _read(file: Chosen, source: str, earlier: Intake) -> ListedSource:
    options, stamp = _unmapped(file), _stamp(file.path)
    for shown in earlier.sources:
        before = shown.chosen
        unchanged = before and (before.path, _unmapped(before)) == (file.path, options)
        if unchanged and shown.reading and shown.stamp == stamp:
            return replace(shown, source=source, chosen=file)
    shown = ListedSource(source, file, sheets=sheets_of(file.path), stamp=stamp)
    try:
        return replace(shown, reading=read_table(file.path, options))
    except InputError as error:
        return replace(shown, error=str(error))


def _unmapped(file: Chosen) -> ReadOptions:
    return replace(file.options, mapping={})


def _stamp(path: Path | Query) -> tuple[int, int] | None:
    """Changes when the file does, so that a mended file is read again."""
    if isinstance(path, Query) or not path.exists():
        return None
    return path.stat().st_mtime_ns, path.stat().st_size
