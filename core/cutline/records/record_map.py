"""The one map of records between two snapshots.

Sources are paired by their contents and names, and `tracing` then follows the records of each.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.errors import InputError
from cutline.records import text
from cutline.records.clean import clean
from cutline.records.fields import Field
from cutline.records.records import Records
from cutline.records.tracing import equal_values, trace

_SAMPLE = 500


class RecordMap:
    """Which record of `new` each record of `old` has become. No two become the same one."""

    def __init__(self, old: Records, new: Records, forward: Ints, sources: tuple[int, ...]) -> None:
        self.old, self.new, self.size = old, new, len(old)
        self.forward = forward
        """For each old record its new number, or -1 if it is gone."""
        self.sources = sources
        """For each old source its place among the new ones, or -1."""

    @classmethod
    def identity(cls, records: Records) -> "RecordMap":
        return cls(records, records, np.arange(len(records)), tuple(range(len(records.sources))))

    @cached_property
    def backward(self) -> Ints:
        """For each new record its old number, or -1 if it was added."""
        backward, found = np.full(len(self.new), -1), np.flatnonzero(self.forward >= 0)
        backward[self.forward[found]] = found
        return backward

    def follow(self, numbers: Ints) -> Ints:
        """`forward` for some of the old records."""
        return self.forward[numbers]

    def unchanged(
        self, numbers: Ints, columns: Iterable[str] = (), fields: Iterable[Field] = ()
    ) -> Bools:
        """Whether these old records are still there, with the same values in `columns`.

        Only columns that both snapshots have count: all of them, if none of `columns` is one.
        Another letter case or spacing is no change, nor is a date or number of `fields` respelt.
        """
        shared = _shared(self.old, self.new)
        same: Bools = self.forward[numbers] >= 0
        if self.old is self.new:
            return same
        typed = {f.inputs: f for f in fields if f.kind in ("date", "number")}
        for name in [name for name in columns if name in shared] or shared:
            there = numbers[same]
            then, now = self.old.table[name], self.new.table[name]
            sides = then.take(there), now.take(self.forward[there])
            same[same] = same_values(*sides, typed.get((name,)))
        return same


def same_values(
    first: pa.ChunkedArray, second: pa.ChunkedArray, field: Field | None = None
) -> Bools:
    """Which values are the same once cleaned as `field`, or as plain text."""
    same = equal_values(first, second)
    if not same.all():
        field = (field or Field(name="")).model_copy(update={"clean": True})
        # Dates that cannot be read by today's conventions have changed.
        with suppress(InputError):
            sides = (clean(text.flat(side.filter(~same)), field).text for side in (first, second))
            same[~same] = equal_values(*sides)
    return same


def map_records(old: Records, new: Records) -> RecordMap:
    """Follow records through new file names, new orders, changed values and changed ids."""
    columns = _shared(old, new)
    before, after = _by_source(old, columns), _by_source(new, columns)
    sources = _pair_sources(old, new, before, after)
    have_ids = old.id_column is not None and new.id_column is not None
    forward = np.full(len(old), -1)
    for source, now in enumerate(sources):
        if now >= 0:
            found = trace(before[source], after[now], have_ids=have_ids)
            rows = slice(old.starts[source], old.starts[source + 1])
            forward[rows] = np.where(found < 0, -1, found + new.starts[now])
    return RecordMap(old, new, forward, sources)


def _shared(old: Records, new: Records) -> list[str]:
    return [name for name in old.columns if name in new.columns]


def _by_source(records: Records, columns: list[str]) -> list[pa.Table]:
    """Each source's ids, then its values."""
    values = (records.table[name] for name in columns)
    table = pa.table([part.cast(pa.string()) for part in (records.ids, *values)], ["", *columns])
    return [table[span] for span in records.spans.values()]


def _pair_sources(
    old: Records, new: Records, before: list[pa.Table], after: list[pa.Table]
) -> tuple[int, ...]:
    """The same rows outrank the same name, which outranks like values and then the same place."""
    if len(before) == len(after) == 1:
        return (0,)
    ranks, rows = {}, [_rows(table) for table in after]
    for first, table in enumerate(before):
        sample = table.take(np.arange(0, len(table), len(table) // _SAMPLE + 1))
        for second, other in enumerate(after):
            same_rows = _share_among(_rows(sample), rows[second])
            ranks[first, second] = (
                same_rows if same_rows > 0.5 else 0,
                old.sources[first].name == new.sources[second].name,
                sum(map(_share_among, sample.columns, other.columns)),
                first == second,
            )
    sources = [-1] * len(before)
    for first, second in sorted(ranks, key=ranks.__getitem__, reverse=True):
        if sources[first] < 0 and second not in sources:
            sources[first] = second
    return tuple(sources)


def _rows(table: pa.Table) -> pa.ChunkedArray:
    """Each row's values as one text. Rows that are nothing but an id have none."""
    values = (part.cast(pa.large_string()) for part in table.columns[1:])
    if table.num_columns == 1:
        return pa.chunked_array([], pa.large_string())
    separator = pa.scalar(text.JOIN, pa.large_string())
    return pc.binary_join_element_wise(*values, separator, null_handling="replace")


def _share_among(few: pa.ChunkedArray, many: pa.ChunkedArray) -> float:
    found = many.filter(pc.is_in(many, pc.unique(few)))
    return float(text.flags(pc.is_in(few, pc.unique(found))).sum()) / max(len(few), 1)
