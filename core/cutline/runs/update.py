"""The update sequence: read the new, changed and removed rows against a run's records."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.errors import InputError, Setting
from cutline.records import text
from cutline.records.conventions import reconcile
from cutline.records.counterparts import match_columns
from cutline.records.headers import counted, find_column, listed
from cutline.records.read import Input, place_of, read_table, rename, source_names
from cutline.records.reading import DEFAULTS, Reading, ReadOptions
from cutline.records.records import Records
from cutline.records.sources import combine_sources, suggest_id
from cutline.records.stacked import SOURCE_COLUMN
from cutline.runs.events import Updated
from cutline.runs.revision import (
    SAMPLE,
    Revision,
    require_own_source,
    require_same_people,
    revision_of,
)
from cutline.runs.run import Run

_NOBODY = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class PlannedUpdate:
    """What an update would do to a run's records. Nothing is scored or stored yet."""

    run: Run
    revision: Revision
    notes: tuple[str, ...]
    threads: int | None = None

    def summary(self, scored: int = 0) -> Updated:
        revision = self.revision
        return Updated(
            base=self.run.scored.records,
            added=revision.added,
            changed=len(revision.changed),
            removed=len(revision.removed),
            scored=scored,
        )


@dataclass(frozen=True, eq=False)
class UpdateJob:
    """The rows of `records` whose ids are new are added, and the others replace their namesakes."""

    records: "Input | None" = None
    source: str | None = None
    """Needed when there are several, unless a table names them or the file is named after one."""
    remove: "Input | None" = None
    """A table of ids."""
    id: str | None = None
    options: ReadOptions = DEFAULTS
    ids_reused: bool = False
    """Go ahead though the ids seem to be other people's. Those count as new records."""
    threads: int | None = None

    def plan(self, run: Run | None) -> PlannedUpdate:
        if self.records is None and self.remove is None:
            raise InputError("Give a file of new and changed rows, one of ids to remove, or both.")
        if run is None:
            raise InputError("The project has no records yet. Link a whole extract first.")
        if not (run.can_score and run.model.levels):
            raise InputError(
                "The current pairs came without a model to score new rows. Link first."
            )
        old, notes = run.records, list[str]()
        if old.id_column is None:
            raise InputError(
                "The records are known by their row numbers, so an update cannot tell whose rows "
                "it replaces. Link the whole extract instead."
            )
        if self.source is not None:
            _require_sources(old, [self.source])
        rows, found, lacking, name = old.take(_NOBODY), _NOBODY, list[str](), ""
        if self.records is not None:
            reading = self._read(self.records, self.options)
            if len(reading.table):
                rows, found, lacking = self._rows(reading, run, notes)
                name = reading.name
        removed = _NOBODY if self.remove is None else self._removed(self.remove, run, notes)
        if len(both := np.intersect1d(found, removed)):
            ids = listed(old.ids.take(both).to_pylist(), 3)
            raise InputError(f"{ids} would be both replaced and removed. Leave out one of the two.")
        revision = revision_of(old, rows, found, removed, run.model.spec, lacking)
        if name and not self.ids_reused:
            require_own_source(old, rows, name)
            require_same_people(revision, name)
        if len(strangers := revision.strangers):
            notes.append(
                f"{counted(len(strangers), 'replacement')} bore no likeness to the record of the "
                f"same id: {listed(old.ids.take(strangers).to_pylist(), 5)}. Each counts as "
                "another record, and takes over no decision or entity id."
            )
        return PlannedUpdate(run, revision, tuple(notes), self.threads)

    def _read(self, given: Input, options: ReadOptions) -> Reading:
        reading = read_table(given, options.of(self.source or ""))
        return rename(reading, self.source, options.mapping) if self.source else reading

    def _read_ids(self, given: Input, options: ReadOptions) -> Reading:
        """A bare list of numbers has no header, and need not say so."""
        try:
            return self._read(given, options)
        except InputError as error:
            if Setting("header_row", "0") not in error.settings:
                raise
            bare = self._read(given, replace(options, header_row=0))
            if bare.table.num_columns > 1:
                raise
            return bare

    def _source(self, reading: Reading, old: Records, column: str | None) -> str:
        names = list(old.spans)
        stated = reading.table[column].drop_null().unique().to_pylist() if column else []
        _require_sources(old, stated)
        if self.source and set(stated) - {self.source}:
            raise InputError(
                f"{reading.name} has rows of {listed(stated)}, not only “{self.source}”."
            )
        file = next(filter(lambda each: each is not None, (self.records, self.remove)))
        stem = source_names([place])[0] if (place := place_of(file)) else None
        for name in (self.source, *stated, stem, names[0] if len(names) == 1 else None):
            if name in names:
                return str(name)
        raise InputError(
            f"Say which source {reading.name} belongs to: {listed(names)}.",
            Setting("source", "NAME"),
        )

    def _rows(
        self, reading: Reading, run: Run, notes: list[str]
    ) -> tuple[Records, Ints, list[str]]:
        """With the project's columns; each row's record, or -1; and the columns filled in."""
        old = run.records
        column = _source_column(reading, old, SOURCE_COLUMN)
        source = self._source(reading, old, column)
        # Only the first source's id column is on record.
        named = self.id or (old.id_column if source == old.sources[0].name else None)
        if not (self.id or find_column(reading.table.column_names, named or "")):
            named = None if suggest_id(reading.table, old.id_column) else old.id_column
        known = _filled(old, source)
        loaded = combine_sources(
            {source: reading}, named, self.options, known, old.id_column, column, old.table
        )
        notes += loaded.notes
        rows = _as_in(loaded.records, old, reading, notes)
        if rows.id_column is None:
            raise InputError("An update needs a column of ids.", Setting("id_column", "COLUMN"))
        found = old.find(rows.source_names(np.arange(len(rows))), rows.ids)
        lacking = [c for s in rows.sources for c in _filled(old, s.name) if c not in rows.columns]
        if not rows.columns:
            raise InputError(
                f"{reading.name} holds only ids. If their records are to go, give it as the ids "
                "to remove.",
                Setting("remove", reading.name),
            )
        if not self.ids_reused:
            _require_own_columns(old, rows, reading.name)
        if needed := [name for name in lacking if name in run.model.spec.columns]:
            raise InputError(
                f"{reading.name} lacks {listed(dict.fromkeys(needed))}, which the model compares. "
                "Add the columns, or map others to those names.",
                Setting("mapping", f"OLD={needed[0]}"),
            )
        if lacking:
            notes.append(f"{reading.name} lacks {listed(lacking)}. Its records keep what they had.")
        if extra := [name for name in rows.columns if name not in (*old.columns, column)]:
            notes.append(f"Left out {listed(extra)}, which the project's records do not have.")
        table = rows.table
        had = pa.array(found, mask=found < 0)
        columns = [table[c] if c in rows.columns else old.table[c].take(had) for c in old.columns]
        blanks = {
            c: pc.coalesce(table[c], t) for c, t in rows.with_blanks.items() if c in old.columns
        }
        whole = replace(rows, table=pa.table(columns, old.columns), with_blanks=blanks)
        return whole, found, [name for name in old.columns if name not in rows.columns]

    def _removed(self, given: Input, run: Run, notes: list[str]) -> Ints:
        old, options = run.records, self.options if self.records is None else DEFAULTS
        reading = self._read_ids(given, options)
        table, column = reading.table, _source_column(reading, old, SOURCE_COLUMN, "source")
        name = find_column(table.column_names, self.id or "") or suggest_id(table, old.id_column)
        if name is None and table.num_columns > 1:
            raise InputError(
                f"{reading.name} has no column “{old.id_column}”. Give a table of ids to remove."
            )
        ids, source = text.flat(table[name or 0]), self._source(reading, old, column)
        sources = pc.fill_null(text.flat(table[column]), source) if column else None
        if table.num_columns == 1:
            # A bare list has an id where the header would be.
            header = pa.array(table.column_names, ids.type)
            if old.find(pa.array([source]), header)[0] >= 0:
                ids = pa.concat_arrays([header, ids])
        sources = pa.repeat(source, len(ids)) if sources is None else sources
        found = old.find(sources, ids)
        gone = np.zeros(len(ids), bool)
        for before in run.departed() if (found < 0).any() else ():
            gone |= (found < 0) & np.asarray(pc.is_in(_named(sources, ids), _named(*before)))
        if gone.any():
            notes.append(f"{reading.name}: {counted(int(gone.sum()), 'record')} had left already.")
        unknown = ids.filter((found < 0) & ~gone).drop_null().to_pylist()
        if unknown and (found < 0).all() and not gone.any():
            raise InputError(
                f"No id in {reading.name} is that of a record of “{source}”: {listed(unknown, 3)}. "
                "Check the file and the source."
            )
        if unknown:
            notes.append(f"{reading.name}: No record has the id {listed(unknown, 5)}.")
        return np.unique(found[found >= 0])


def _as_in(rows: Records, old: Records, reading: Reading, notes: list[str]) -> Records:
    """With the names, dates and codes that a link gave this source's earlier rows."""
    if len(rows.sources) > 1:
        return rows
    source = rows.sources[0].name
    known = _filled(old, source)
    usual = old.table[old.spans[source]].select(known)[:SAMPLE]
    _, names = match_columns([usual, rows.table], [(), reading.mapped], known)
    notes += [f"{reading.name}: Read “{own}” as “{name}”." for own, name in names.items()]
    tables = [usual, rows.table.rename_columns(names)]
    (_, table), rewritten = reconcile(["", reading.name], tables, DEFAULTS)
    notes += [note for note in rewritten if note.startswith(reading.name)]
    blanks = {names.get(name, name): typed for name, typed in rows.with_blanks.items()}
    return replace(rows, table=table, with_blanks=blanks)


def _require_own_columns(old: Records, rows: Records, name: str) -> None:
    """Refuse rows that have another source's columns in place of their own source's."""
    if len(rows.sources) > 1:
        return
    source = rows.sources[0].name
    own, given = set(_filled(old, source)), _filled(rows, source)
    for other in old.spans:
        theirs = set(_filled(old, other))
        foreign = [column for column in given if column in theirs - own]
        if foreign and own - theirs and (own - theirs).isdisjoint(rows.columns):
            raise InputError(
                f"{name} has columns of “{other}”, such as {listed(foreign[:3])}, and none that "
                f"only “{source}” has. Check the source.",
                Setting("source", other),
            )


def _named(sources: pa.Array, ids: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(sources.cast(pa.string()), ids.cast(pa.string()), text.JOIN)


def _require_sources(old: Records, given: list[str]) -> None:
    if unknown := listed(name for name in given if name not in old.spans):
        raise InputError(f"There is no source {unknown}. The project has {listed(old.spans)}.")


def _source_column(reading: Reading, old: Records, *names: str) -> str | None:
    found = (find_column(reading.table.column_names, name) for name in names)
    return next((c for c in found if c and c not in old.columns and len(old.sources) > 1), None)


def _filled(old: Records, source: str) -> list[str]:
    part = old.table[old.spans[source]]
    return [name for name in old.columns if part[name].null_count < len(part)]
