"""Applying new, changed and removed rows to a snapshot. Rows are found by their source and id."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.errors import InputError, Setting
from cutline.records.headers import counted, listed
from cutline.records.record_map import RecordMap
from cutline.records.records import Records, Source
from cutline.records.tracing import equal_values, resemble
from cutline.runs.as_splink import as_splink_takes
from cutline.runs.differences import take
from cutline.runs.extracts import Extracts
from cutline.runs.maps import NO_RETURNS, Step
from cutline.spec.spec import Spec
from cutline.threads import in_order

SAMPLE = 5_000
FEWEST_STRANGERS, MOST_STRANGERS = 5, 0.25
"""So many unlike replacements, and such a share of all, are taken for a mistake."""


@dataclass(frozen=True, eq=False)
class Revision:
    """A snapshot, and what an update makes of it."""

    old: Records
    new: Records
    kept: Ints
    """For each new record the old one that it is, value for value, or -1."""
    forward: Ints
    """For each old record its new number, or -1. One whose id went to a stranger is gone."""
    changed: Ints
    """The old records whose ids came with other values, in rising order."""
    removed: Ints

    @property
    def added(self) -> int:
        return len(self.new) - len(self.old) + len(self.removed)

    @property
    def strangers(self) -> Ints:
        return self.changed[self.forward[self.changed] < 0]

    @cached_property
    def arrived(self) -> Ints:
        """The new records that the update brought."""
        return np.flatnonzero(self.kept < 0)

    @property
    def is_empty(self) -> bool:
        return not (len(self.arrived) or len(self.removed))

    @property
    def record_map(self) -> RecordMap:
        sources = tuple(map(list(self.new.spans).index, self.old.spans))
        return RecordMap(self.old, self.new, self.forward, sources)


def revision_of(
    old: Records, rows: Records, found: Ints, removed: Ints, spec: Spec, lacking: Sequence[str] = ()
) -> Revision:
    """`rows` have the columns of `old`, and `found` is the record with each one's id, or -1.

    A changed record keeps its place, and a new one goes to the end of its source. The values of
    `lacking` columns were copied from `old`, so they are no sign of the same person.
    """
    table, typed = old.to_table(), rows.to_table()
    typed, known = typed.cast(table.schema), np.flatnonzero(found >= 0)
    before = take(table, found[known])
    differs = ~np.all([*map(equal_values, before.columns, typed.take(known).columns)], axis=0)
    changes, fresh = known[differs], np.flatnonzero(found < 0)
    given = [name for name in old.columns if name not in lacking]
    replaced = take(old.table.select(given), found[changes])
    alike = _resemble(replaced, rows.table.select(given).take(changes), old)

    names = pa.array(list(old.spans))
    homes = np.asarray(pc.index_in(rows.source_names(fresh), names))
    origins = np.insert(np.arange(len(old)), old.starts[homes + 1], -1)
    places = np.arange(len(old))
    places[found[changes]] = len(old) + changes
    places = np.insert(places, old.starts[homes + 1], len(old) + fresh)
    if len(removed):
        stays = ~np.isin(origins, removed)
        origins, places = origins[stays], places[stays]

    sizes = np.diff(old.starts) + np.bincount(homes, minlength=len(names))
    sizes -= np.bincount(old.source_of(removed), minlength=len(names))
    sources = tuple(map(Source, names.to_pylist(), sizes.tolist()))
    if empty := [source.name for source in sources if not source.size]:
        raise InputError(f"That would remove every record of {listed(empty)}. Check the ids.")
    form = replace(old, sources=sources, with_blanks={**old.with_blanks, **rows.with_blanks})
    pool = pa.concat_tables([table, typed]).replace_schema_metadata(form.header)
    new = Records.from_table(_rearranged(pool, places))
    if spec.as_splink and (ordered := as_splink_takes(new, spec)) is not new:
        order = new.find(ordered.source_names(np.arange(len(new))), ordered.ids)
        new, origins, places = ordered, origins[order], places[order]

    forward = np.full(len(old) + 1, -1)
    forward[origins] = np.arange(len(new))
    forward[found[changes[~alike]]] = -1
    kept = np.where(places < len(old), places, -1)
    return Revision(old, new, kept, forward[:-1], np.sort(found[changes]), removed)


def _rearranged(table: pa.Table, places: Ints) -> pa.Table:
    columns = in_order(lambda column: column.take(places), table.columns)
    return pa.Table.from_arrays(list(columns), schema=table.schema)


def step_of(revision: Revision, base: str, new: str, spec: Spec, extracts: Extracts) -> Step:
    """The update's map. A record that an earlier update removed is known again by its id."""
    found, records = revision.record_map, revision.new
    step = Step.of(
        base, new, found, spec.fields, np.setdiff1d(revision.changed, revision.strangers)
    )
    fresh = revision.arrived[found.backward[revision.arrived] < 0]
    added, free, returns = records.take(fresh), np.ones(len(fresh), bool), [NO_RETURNS]
    for earlier, gone, then in extracts.departures(base) if len(fresh) else ():
        now = added.find(then.source_names(gone), then.ids)
        back = np.flatnonzero((now >= 0) & free[now])
        back = back[_resemble(then.table.take(back), added.table.take(now[back]), records)]
        free[now[back]] = False
        columns = [pa.repeat(earlier, len(back)), gone[back], fresh[now[back]]]
        returns.append(pa.table(columns, schema=NO_RETURNS.schema))
    return replace(step, returns=pa.concat_tables(returns))


def _resemble(before: pa.Table, after: pa.Table, among: Records) -> Bools:
    sample = np.arange(0, len(among) if len(before) else 0, len(among) // (4 * SAMPLE) + 1)
    return resemble(before, after, take(among.table.select(after.column_names), sample))


def require_same_people(revision: Revision, name: str) -> None:
    """Refuse a file whose ids have shifted, or belong to another source."""
    strangers, changed = revision.strangers, len(revision.changed)
    if len(strangers) >= max(FEWEST_STRANGERS, MOST_STRANGERS * changed):
        ids = listed(revision.old.ids.take(strangers[:3]).to_pylist())
        raise InputError(
            f"Of the {counted(changed, 'record')} that {name} would replace, {len(strangers):,} "
            f"bear no likeness to their replacements, such as {ids}. Check the source. If the ids "
            "have shifted, link the whole extract instead. If they were given out again, say so.",
            Setting("ids_reused"),
        )


def require_own_source(old: Records, rows: Records, name: str) -> None:
    """Refuse rows whose ids and values are rather those of another source's records."""

    def familiar(some: Records, source: str) -> int:
        """How many have most of their values in common with that source's record of their id."""
        numbers = old.find(pa.repeat(source, len(some)), some.ids)
        ours, theirs = some.table.filter(numbers >= 0), take(old.table, numbers[numbers >= 0])
        filled = np.array([np.asarray(column.is_valid()) for column in ours.columns], bool)
        equal = np.array([*map(equal_values, ours.columns, theirs.columns)], bool) & filled
        return int(np.sum(3 * equal.sum(axis=0) >= 2 * filled.sum(axis=0).clip(1)))

    names = list(old.spans)
    for own in rows.sources if len(names) > len(rows.sources) == 1 else ():
        sample = old.take(np.r_[old.spans[own.name]][:SAMPLE])
        for other in (each for each in names if each != own.name):
            there = familiar(rows, other)
            if there <= familiar(rows, own.name):
                continue
            # Where the sources give a person the same id, the ids tell nothing. And records that
            # hold only a few codes are often alike by chance.
            by_chance = familiar(sample, other) / len(sample)
            expected = by_chance * len(rows)
            if by_chance < 0.1 and there > expected + 10 * expected**0.5:
                raise InputError(
                    f"{name} has the ids and values of {counted(there, 'record')} of “{other}”, "
                    f"so it does not seem to belong to “{own.name}”. Check the source.",
                    Setting("source", other),
                )
