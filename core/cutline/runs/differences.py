"""Storing a table as its difference from an earlier one.

A difference says where each of its rows is in its base, and holds the rows that are not there.
Rows mostly keep their order, so the places are stored as stretches.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints

_HEADER = b"parts"
FEW = 16
"""Under one row in so many, looking rows up beats a pass over all."""


@dataclass(frozen=True, eq=False)
class Renumbering:
    """Stretch i has `lengths[i]` numbers that count up from `firsts[i]`, or that are all -1."""

    lengths: Ints
    firsts: Ints

    @classmethod
    def of(cls, numbers: Ints) -> "Renumbering":
        expected = numbers[:-1] + (numbers[:-1] >= 0)
        starts = np.flatnonzero(np.append(len(numbers) > 0, numbers[1:] != expected))
        return cls(np.diff(starts, append=len(numbers)), numbers[starts])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, places: Ints) -> Ints:
        """The number at each place. A place of -1 has none."""
        if len(places) * FEW >= len(self):
            return np.append(self.whole(), np.int32(-1))[places]
        stretch = np.searchsorted(self._starts, places, side="right") - 1
        first = np.append(self.firsts, -1)[stretch]
        return np.where(first < 0, -1, first + places - self._starts[stretch])

    def whole(self) -> Ints:
        shifts = np.where(self.firsts < 0, -len(self), self.firsts - self._starts[:-1])
        numbers = np.repeat(shifts.astype(np.int32), self.lengths)
        numbers += np.arange(len(self), dtype=np.int32)
        return np.asarray(np.maximum(numbers, -1, out=numbers))

    def gaps(self) -> Ints:
        """The places that have no number."""
        starts, lengths = self._starts[:-1][self.firsts < 0], self.lengths[self.firsts < 0]
        shifts = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
        return np.asarray(shifts + np.arange(len(shifts)))

    def gaps_before(self, places: Ints) -> Ints:
        """For places that have no number, how many such come before each."""
        stretch = np.searchsorted(self._starts, places, side="right") - 1
        gaps = np.append(0, np.cumsum(self.lengths * (self.firsts < 0)))
        return np.asarray(gaps[stretch] + places - self._starts[stretch])

    def to_table(self) -> pa.Table:
        return pa.table(
            {"length": self.lengths.astype(np.int32), "first": self.firsts.astype("i4")}
        )

    @classmethod
    def from_table(cls, table: pa.Table) -> "Renumbering":
        return cls(np.asarray(table["length"]), np.asarray(table["first"]))

    @cached_property
    def _starts(self) -> Ints:
        return np.append(0, np.cumsum(self.lengths))


@dataclass(frozen=True, eq=False)
class Difference:
    base: str
    """The artifact that it builds on, which may be a difference too."""
    kept: Renumbering
    """Each row's place in the base, or -1 for the next of `rows`."""
    rows: pa.Table

    def to_table(self) -> pa.Table:
        return bundle({"kept": self.kept.to_table(), "rows": self.rows}, base=self.base)

    @classmethod
    def from_table(cls, table: pa.Table) -> "Difference | None":
        """None for a table that is stored whole."""
        if (base := header_of(table.schema).get("base")) is None:
            return None
        parts = unbundle(table)
        return cls(base, Renumbering.from_table(parts["kept"]), parts["rows"])


def history(read: Callable[[str], pa.Table], digest: str) -> tuple[list[Difference], pa.Table]:
    """The differences that lead to an artifact, the latest first, and the whole table under all."""
    differences, table = [], read(digest)
    while difference := Difference.from_table(table):
        differences.append(difference)
        table = read(difference.base)
    return differences, table


def restore(read: Callable[[str], pa.Table], digest: str, numbers: Ints | None = None) -> pa.Table:
    """The table that an artifact stands for, or some of its rows."""
    differences, whole = history(read, digest)
    if not differences:
        return whole if numbers is None else take(whole, numbers)
    pool = pa.concat_tables(
        [*(each.rows for each in differences), whole], promote_options="permissive"
    )
    numbers = np.arange(len(differences[0].kept)) if numbers is None else numbers
    places, passed = np.full(len(numbers), -1), 0
    for each in differences:
        below = each.kept[numbers]
        own = np.flatnonzero(below < 0)
        own = own[numbers[own] >= 0]
        places[own] = passed + each.kept.gaps_before(numbers[own])
        numbers, passed = below, passed + len(each.rows)
    rows = take(pool, np.where(places < 0, passed + numbers, places))
    return rows.replace_schema_metadata(differences[0].rows.schema.metadata)


def take(table: pa.Table, rows: Ints) -> pa.Table:
    """Arrow's own take first joins every chunk, which is too slow for a few rows."""
    if len(rows) * FEW >= len(table):
        return table.take(rows)
    order, batches = np.argsort(rows), table.to_batches()
    starts = np.cumsum([0, *map(len, batches)])
    wanted = np.split(rows[order], np.searchsorted(rows[order], starts[1:-1]))
    parts = [b.take(some - start) for b, some, start in zip(batches, wanted, starts, strict=False)]
    return pa.Table.from_batches(parts, table.schema).take(np.argsort(order))


def bundle(parts: Mapping[str, pa.Table], **header: object) -> pa.Table:
    """Several tables side by side, padded with nulls, which take no room."""
    size, columns, listed = max(map(len, parts.values())), {}, {}
    for name, part in parts.items():
        notes = {key.decode(): text.decode() for key, text in (part.schema.metadata or {}).items()}
        listed[name] = len(part), part.column_names, notes
        for place, column in enumerate(part.columns):
            padding = pa.nulls(size - len(part), column.type)
            columns[f"{name}_{place}"] = pa.chunked_array([*column.chunks, padding])
    return pa.table(columns, metadata={_HEADER: json.dumps(header | {"parts": listed})})


def header_of(schema: pa.Schema) -> dict[str, Any]:
    """Empty unless the table is a bundle."""
    return dict(json.loads((schema.metadata or {}).get(_HEADER, "{}")))


def unbundle(table: pa.Table) -> dict[str, pa.Table]:
    return {
        name: pa.table(
            [table[f"{name}_{place}"][:size] for place in range(len(columns))],
            names=columns,
            metadata=notes or None,
        )
        for name, (size, columns, notes) in header_of(table.schema)["parts"].items()
    }
