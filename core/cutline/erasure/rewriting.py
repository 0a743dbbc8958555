"""What stands in the place of each artifact that held something erased.

Snapshots, frequency tables, truth, specs, models and comments can hold values or ids. Pairs, maps,
samples and entity ids hold only numbers, and evidence only counts and rates, so they stay.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints, marked
from cutline.erasure.finding import Rows
from cutline.quality.events import TruthSet
from cutline.records.fields import Key
from cutline.records.records import Records
from cutline.records.values import Values
from cutline.review.folding import fold
from cutline.runs.differences import Difference
from cutline.runs.maps import erased_ids
from cutline.runs.runs import Runs
from cutline.store.store import Store

Replacements = Iterator[tuple[str, pa.Table | bytes]]
_LISTS_OF_VALUES = ("missing", "values", "synonyms")
"""The keys of a spec's fields that list values."""


@dataclass(frozen=True, eq=False)
class Rewriting:
    store: Store
    runs: Runs
    snapshots: Sequence[str]
    """All that are stored, oldest first."""
    whole: Sequence[str]
    """Those that go whole."""
    rows: Rows
    """The records that go from others."""

    def replacements(self) -> Replacements:
        for part in (self._snapshots, self._frequencies, self._truths, self._specs):
            yield from part()

    @property
    def _kept(self) -> list[str]:
        """The latest first."""
        return [snapshot for snapshot in reversed(self.snapshots) if snapshot not in self.whole]

    def _going(self, snapshot: str) -> Records:
        records = self.runs.extracts.records(snapshot)
        return records.take(self.rows[snapshot]) if snapshot in self.rows else records

    def _staying(self, snapshot: str) -> Records:
        records = self.runs.extracts.records(snapshot)
        if snapshot not in self.rows:
            return records
        return records.take(np.delete(np.arange(len(records)), self.rows[snapshot]))

    def _snapshots(self) -> Replacements:
        """Rows keep their places, because pairs, verdicts and later updates go by number."""
        extracts, read = self.runs.extracts, self.store.artifacts.table
        fields = self.runs.run(self.runs.history()[-1]).model.spec.fields
        for place, snapshot in enumerate(self.snapshots):
            if snapshot in self.whole:
                later = next(each for each in self.snapshots[place:] if each not in self.whole)
                yield snapshot, extracts.remnant(snapshot, later, fields)
                continue
            table, numbers = read(snapshot), self.rows.get(snapshot)
            update = Difference.from_table(table)
            if update and update.base in self.whole:
                yield snapshot, extracts.records(snapshot).to_table()
            elif numbers is not None and update is None:
                yield snapshot, _blanked(table, numbers, numbers)
            elif numbers is not None and update is not None:
                own = numbers[update.kept[numbers] < 0]
                rows = _blanked(update.rows, update.kept.gaps_before(own), own)
                yield snapshot, replace(update, rows=rows).to_table()

    def _frequencies(self) -> Replacements:
        """A value stays only while a record that the table weighs has it, so no weight changes."""
        history = self.runs.history()
        touched = (e.action for e in history if e.action.records in (*self.whole, *self.rows))
        for digest in dict.fromkeys(each.frequencies for each in touched if each.frequencies):
            table = self.store.artifacts.table(digest)
            users = {e.action.records: e for e in history if e.action.frequencies == digest}
            kept = [snapshot for snapshot in self._kept if snapshot in users]
            unheld: Bools = np.array(table["value"].is_valid() if kept else [True] * len(table))
            for snapshot in (each for each in kept if unheld.any()):
                fields = self.runs.run(users[snapshot]).model.scored_spec.fields
                values = Values(self._staying(snapshot), fields)
                names = table["field"].filter(unheld).unique().to_pylist()
                values.prepare(Key(field=name) for name in names)
                for field in names:
                    held = values.column(Key(field=field)).text.cast(pa.large_string())
                    is_own = pc.fill_null(pc.equal(table["field"], field), False)
                    unheld &= ~np.asarray(pc.and_(is_own, pc.is_in(table["value"], held)))
            if unheld.any():
                yield digest, table.filter(~unheld)

    def _truths(self) -> Replacements:
        """Truth names records by id, and an erased record goes by its number."""
        truths = {e.action.truth: e.action.records for e in self.store.events(TruthSet)}
        for digest, snapshot in truths.items():
            if snapshot not in (*self.whole, *self.rows):
                continue
            table = self.store.artifacts.table(digest)
            records = self.runs.extracts.records(snapshot)
            for side in (name[2:] for name in table.column_names if name.startswith("id")):
                sources, ids = (table[name + side].combine_chunks() for name in ("source", "id"))
                numbers = records.find(sources, ids)
                goes = np.isin(numbers, self.rows.get(snapshot, numbers))
                ids = pc.if_else(goes, erased_ids(numbers).cast(ids.type), ids)
                table = table.set_column(table.column_names.index(f"id{side}"), f"id{side}", ids)
            yield digest, table

    def _specs(self) -> Replacements:
        """Placeholders and synonyms that only the erased records hold.

        When extracts go, the specs that weigh later ones stay whole, as they may meet them again.
        """
        versions = [event.action for event in self.runs.models()]
        in_use = {e.action.model for e in self.runs.history() if e.action.records in self._kept}
        stay = {d for v in versions if self.whole and v.model in in_use for d in (v.model, v.spec)}
        cited = {digest for version in versions for digest in (version.model, version.spec)}
        cited |= {event.action.spec for event in self.runs.drafts()}
        documents = {d: json.loads(self.store.artifacts.bytes(d)) for d in sorted(cited - stay)}
        lists = {digest: list(_listings(document)) for digest, document in documents.items()}
        listed = {value for own in lists.values() for values in own for value in values}
        going = (_held(self._going(each), listed) for each in (*self.whole, *self.rows) if listed)
        gone = set[str]().union(*going)
        for snapshot in (each for each in self._kept if gone):
            gone -= _held(self._staying(snapshot), gone)
        marks = {value: f"erased {number}" for number, value in enumerate(sorted(gone), 1)}
        for digest, own in lists.items():
            if any(value in marks for values in own for value in values):
                for values in own:
                    values[:] = [marks.get(value, value) for value in values]
                yield digest, json.dumps(documents[digest]).encode()


def _blanked(table: pa.Table, rows: Ints, numbers: Ints) -> pa.Table:
    """A stored snapshot, whose first column is the ids, with nothing left in some rows."""
    goes = marked(len(table), rows)
    ids = table.column(0).combine_chunks()
    ids = pc.replace_with_mask(ids, goes, erased_ids(numbers).cast(ids.type))
    cells = [pc.if_else(goes, pa.scalar(None, each.type), each) for each in table.columns[1:]]
    return pa.Table.from_arrays([ids, *cells], schema=table.schema)


def _listings(part: object, is_listing: bool = False) -> Iterator[list[str]]:
    """The very lists, within a document, that hold values."""
    if isinstance(part, dict):
        for key, inner in part.items():
            yield from _listings(inner, key in _LISTS_OF_VALUES)
    elif isinstance(part, list):
        if is_listing and all(isinstance(each, str) for each in part):
            yield part
        for inner in part:
            yield from _listings(inner, is_listing)


def _held(records: Records, values: set[str]) -> set[str]:
    """Those that are a cell of the records, apart from case, accents and punctuation."""

    def plain(texts: pa.Array) -> pa.Array:
        return pc.replace_substring_regex(fold(texts.cast(pa.string())), r"[^\pL\pN]", "")

    wanted = pa.array(sorted(values), pa.string())
    columns = (column.unique().drop_null() for column in records.table.columns)
    hits = (wanted.filter(pc.is_in(plain(wanted), plain(column))) for column in columns)
    return {value for own in hits for value in own.to_pylist() if any(map(str.isalnum, value))}
