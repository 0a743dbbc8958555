"""Maps between snapshots as they are stored: record numbers and flags, and no values."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.records.fields import Field
from cutline.records.record_map import RecordMap
from cutline.records.records import Records, Source
from cutline.runs.differences import Renumbering, bundle, header_of, take, unbundle
from cutline.threads import in_order

NO_RETURNS = pa.schema({"from": pa.string(), "was": pa.int32(), "now": pa.int32()}).empty_table()


def erased_ids(numbers: Ints) -> pa.Array:
    """What records go by once their ids are erased."""
    return pc.binary_join_element_wise("erased", pa.array(numbers).cast(pa.string()), "-")


@dataclass(frozen=True, eq=False)
class Step:
    """Where the records of the snapshot `old` are in `new`."""

    old: str
    new: str
    sizes: tuple[Source, ...]
    """The old sources."""
    sources: tuple[int, ...]
    forward: Renumbering
    changed: Ints
    """The old records that are still there with another value, in rising order."""
    columns: pa.Table
    """For each of those, whether it changed in each column that both snapshots have."""
    returns: pa.Table = field(default_factory=lambda: NO_RETURNS)
    """Records that are back: the last snapshot that had each, and its number then and now."""

    @classmethod
    def of(
        cls,
        old: str,
        new: str,
        found: RecordMap,
        fields: Sequence[Field],
        among: Ints | None = None,
    ) -> "Step":
        """Only the old records `among` these can have changed."""
        among = np.flatnonzero(found.forward >= 0) if among is None else among
        names = [name for name in found.old.columns if name in found.new.columns]
        flags = list(in_order(lambda name: ~found.unchanged(among, [name], fields), names))
        rows = np.flatnonzero(np.any(flags, axis=0)) if names else among[:0]
        columns = pa.table([flag[rows] for flag in flags], names=names)
        forward = Renumbering.of(found.forward)
        return cls(old, new, found.old.sources, found.sources, forward, among[rows], columns)

    def has_changed(self, numbers: Ints, names: Iterable[str]) -> Bools:
        flags = [np.asarray(self.columns[n]) for n in names if n in self.columns.column_names]
        return np.isin(numbers, self.changed[np.any(flags, axis=0)] if flags else [])

    def to_table(self) -> pa.Table:
        parts = {
            "forward": self.forward.to_table(),
            "changed": pa.table({"step": np.diff(self.changed, prepend=0).astype(np.int32)}),
            "columns": self.columns,
            "returns": self.returns,
        }
        sizes = [(source.name, source.size) for source in self.sizes]
        return bundle(parts, old=self.old, new=self.new, sizes=sizes, sources=self.sources)

    @classmethod
    def from_table(cls, table: pa.Table) -> "Step":
        header, parts = header_of(table.schema), unbundle(table)
        return cls(
            header["old"],
            header["new"],
            tuple(Source(*source) for source in header["sizes"]),
            tuple(header["sources"]),
            Renumbering.from_table(parts["forward"]),
            np.cumsum(np.asarray(parts["changed"]["step"])),
            parts["columns"],
            parts["returns"],
        )


class StoredMap(RecordMap):
    """Steps taken in turn. Old values are read only where a change may have been undone.

    `read` gives some or all of the old records, or None if they were erased.
    """

    def __init__(
        self, steps: Sequence[Step], new: Records, read: Callable[[Ints | None], Records | None]
    ) -> None:
        self._steps, self._read, self.new, self.size = steps, read, new, len(steps[0].forward)
        self.sources = steps[0].sources
        for step in steps[1:]:
            self.sources = tuple((*step.sources, -1)[place] for place in self.sources)

    @cached_property
    def old(self) -> Records:  # type: ignore[override]
        """Blank, once they are erased."""
        if (records := self._read(None)) is not None:
            return records
        blank = dict.fromkeys(self._steps[0].columns.column_names, pa.nulls(self.size, pa.string()))
        return Records(self._steps[0].sizes, erased_ids(np.arange(self.size)), pa.table(blank))

    @cached_property
    def forward(self) -> Ints:  # type: ignore[override]
        return self.follow(np.arange(self.size))

    def follow(self, numbers: Ints) -> Ints:
        return self._walk(numbers, ())[0]

    def unchanged(
        self, numbers: Ints, columns: Iterable[str] = (), fields: Iterable[Field] = ()
    ) -> Bools:
        shared = [name for name in self._steps[0].columns.column_names if name in self.new.columns]
        names = [name for name in columns if name in shared] or shared
        now, changes = self._walk(numbers, names)
        same: Bools = (now >= 0) & (changes == 0)
        doubted = np.flatnonzero((now >= 0) & (changes > 1))
        if len(doubted) and (then := self._read(numbers[doubted])) is not None:
            today = Records((), self.new.ids.take(now[doubted]), take(self.new.table, now[doubted]))
            places = np.arange(len(doubted))
            same[doubted] = RecordMap(then, today, places, ()).unchanged(places, names, fields)
        return same

    def _walk(self, numbers: Ints, names: Sequence[str]) -> tuple[Ints, Ints]:
        """Each record's number at the end, and how often it changed. An absence counts twice."""
        changes = np.zeros(len(numbers), np.int16)
        left: dict[str, tuple[Ints, Ints]] = {}
        for step in self._steps:
            if names:
                changes += step.has_changed(numbers, names)
            now = step.forward[numbers]
            gone = np.flatnonzero(now < 0)
            left[step.old], numbers = (gone, numbers[gone]), now
            for snapshot in left.keys() & set(step.returns["from"].unique().to_pylist()):
                back, (gone, was) = (
                    step.returns.filter(pc.field("from") == snapshot),
                    left[snapshot],
                )
                rows = np.asarray(pc.fill_null(pc.index_in(was, back["was"].cast("int64")), -1))
                numbers[gone[rows >= 0]] = np.asarray(back["now"])[rows[rows >= 0]]
                changes[gone[rows >= 0]] += 2
        return numbers.astype(np.int64), changes
