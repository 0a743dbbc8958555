"""A snapshot of the records to link, as typed."""

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints


@dataclass(frozen=True)
class Source:
    """One input file."""

    name: str
    size: int


@dataclass(frozen=True, eq=False)
class Records:
    """Every source's rows, one source after another. A record's number is its row.

    All columns are text. An empty cell is null, and a list is its JSON text.
    """

    sources: tuple[Source, ...]
    ids: pa.Array
    table: pa.Table
    id_column: str | None = None
    """None when the ids are row numbers."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def columns(self) -> list[str]:
        return list(self.table.column_names)

    @cached_property
    def starts(self) -> Ints:
        """The first record of each source, then the number of records."""
        return np.cumsum([0, *(source.size for source in self.sources)])

    def source_of(self, numbers: Ints) -> Ints:
        """The position in `sources` of each record's source."""
        return np.searchsorted(self.starts, numbers, side="right") - 1

    def source_names(self, numbers: Ints) -> pa.Array:
        return pa.array([source.name for source in self.sources]).take(self.source_of(numbers))

    def key(self, number: int) -> tuple[str, str]:
        """The source and id of one record."""
        source = self.sources[int(self.source_of(np.array([number]))[0])]
        return source.name, self.ids[number].as_py()

    def row(self, number: int) -> dict[str, str | None]:
        return {name: self.table[name][number].as_py() for name in self.columns}

    def find(self, sources: pa.Array, ids: pa.Array) -> Ints:
        """The record number of each source and id, or -1 where there is none."""
        numbers = np.full(len(ids), -1, np.int32)
        for source, start in zip(self.sources, self.starts, strict=False):
            mine = pc.fill_null(pc.equal(sources, source.name), False)
            rows = pc.index_in(ids.filter(mine), value_set=self.ids.slice(start, source.size))
            numbers[np.asarray(mine)] = np.asarray(pc.fill_null(pc.add(rows, int(start)), -1))
        return numbers

    def take(self, numbers: Ints) -> "Records":
        """Some of the records. `numbers` must rise."""
        sizes = np.diff(np.searchsorted(numbers, self.starts)).tolist()
        sources = tuple(Source(s.name, size) for s, size in zip(self.sources, sizes, strict=True))
        return Records(sources, self.ids.take(numbers), self.table.take(numbers), self.id_column)

    def describe(self) -> str:
        return " and ".join(f"{source.name} ({source.size:,} records)" for source in self.sources)

    def to_table(self) -> pa.Table:
        """The form in which a snapshot is stored: the ids, then the columns."""
        header = {"sources": [[s.name, s.size] for s in self.sources], "id": self.id_column}
        return pa.Table.from_arrays(
            [self.ids, *self.table.columns],
            names=["", *self.columns],
            metadata={"cutline": json.dumps(header)},
        )

    @classmethod
    def from_table(cls, table: pa.Table) -> "Records":
        header = json.loads(table.schema.metadata[b"cutline"])
        return cls(
            sources=tuple(Source(name, size) for name, size in header["sources"]),
            ids=table.column(0).combine_chunks(),
            table=table.remove_column(0).replace_schema_metadata(),
            id_column=header["id"],
        )
