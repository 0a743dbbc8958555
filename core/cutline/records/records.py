"""A snapshot of the records to link, as typed."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints, return_memory
from cutline.records import text
from cutline.records.headers import counted
from cutline.threads import Once, in_order

if TYPE_CHECKING:
    from cutline.records.interning import Interned


@dataclass(frozen=True)
class Source:
    """One input file."""

    name: str
    size: int


class _Text:
    """Takes a table of text or of dictionaries, and spells out the second when it is first read."""

    def __set__(self, records: "Records", cells: pa.Table) -> None:
        packed = any(map(pa.types.is_dictionary, cells.schema.types))
        vars(records).update(_cells=cells, _packed=packed)

    def __get__(self, records: "Records", owner: type) -> pa.Table:
        if records.is_packed:  # On the class this fails, which tells `dataclass` of no default.
            self.__set__(records, _spelt_out(records.cells))
        return records.cells


def _spelt_out(cells: pa.Table) -> pa.Table:
    for place, column in enumerate(cells.columns):
        if pa.types.is_dictionary(column.type):
            cells = cells.set_column(place, cells.column_names[place], column.cast(pa.string()))
    return cells


@dataclass(frozen=True, eq=False)
class Records:
    """Every source's rows, one source after another. A record's number is its row.

    All columns are text. A blank cell is null, and a list is its JSON text.
    """

    sources: tuple[Source, ...]
    ids: pa.Array
    table: _Text = _Text()
    id_column: str | None = None
    """None when the ids are row numbers."""
    with_blanks: Mapping[str, pa.ChunkedArray] = field(default_factory=dict)
    """The columns that held empty or blank text, with that text where `table` has null."""
    _interned: "Once[str, Interned]" = field(default_factory=Once, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def cells(self) -> pa.Table:
        """The table as it is held, which may be packed."""
        return vars(self)["_cells"]

    @property
    def is_packed(self) -> bool:
        return bool(vars(self)["_packed"])

    @property
    def columns(self) -> list[str]:
        return list(self.cells.column_names)

    def interned(self, column: str) -> "Interned":
        """A column's distinct values as typed, and each record's code. They are found once."""
        from cutline.records.interning import intern_cells

        return self._interned.get(column, lambda: intern_cells(self.cells[column]))

    def intern_all(self, threads: int | None = None) -> dict[str, "Interned"]:
        """Each column but those too large for one array, which only a comparison should pay for."""
        names = [name for name in self.columns if text.fits(self.cells[name])]
        names.sort(key=lambda name: -self.cells[name].nbytes)
        return dict(zip(names, in_order(self.interned, names, threads), strict=True))

    def pack(self, threads: int | None = None) -> None:
        """Hold each distinct value only once, until `table` is next read."""
        cells = {name: self.cells[name] for name in self.columns}
        for name, (codes, values) in self.intern_all(threads).items():
            indices = pa.array(codes, mask=codes < 0)
            cells[name] = pa.DictionaryArray.from_arrays(indices, values, safe=False)
        object.__setattr__(self, "table", pa.table(cells))
        return_memory(len(self))

    @cached_property
    def starts(self) -> Ints:
        """The first record of each source, then the number of records."""
        return np.cumsum([0, *(source.size for source in self.sources)])

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Each source's name and its records, in order."""
        ends = pairwise(self.starts.tolist())
        return {source.name: slice(*own) for source, own in zip(self.sources, ends, strict=True)}

    def column(self, name: str) -> pa.ChunkedArray:
        """As `table[name]`, but it leaves packed records packed."""
        return self.cells[name].cast(pa.string())

    def filled(self, columns: Iterable[str]) -> Bools:
        """The records that have a value in any of the columns."""
        valid = [np.asarray(self.cells[name].is_valid()) for name in columns]
        return np.logical_or.reduce(valid) if valid else np.zeros(len(self), np.bool_)

    def as_typed(self, column: str) -> pa.ChunkedArray:
        return self.with_blanks[column] if column in self.with_blanks else self.column(column)

    def source_of(self, numbers: Ints) -> Ints:
        """The position in `sources` of each record's source."""
        return np.searchsorted(self.starts, numbers, side="right") - 1

    def source_names(self, numbers: Ints) -> pa.Array:
        return pa.array([source.name for source in self.sources]).take(self.source_of(numbers))

    def key(self, number: int) -> tuple[str, str]:
        """The source and id of one record."""
        source = self.sources[int(self.source_of(np.array([number]))[0])]
        return source.name, self.ids[number].as_py()

    def label(self, number: int) -> str:
        """How people name a record: `source:id`."""
        return ":".join(self.key(number))

    def row(self, number: int) -> dict[str, str | None]:
        return {name: self.cells[name][number].as_py() for name in self.columns}

    def find(self, sources: pa.Array, ids: pa.Array) -> Ints:
        """The record number of each source and id, or -1 where there is none."""
        numbers = np.full(len(ids), -1, np.int32)
        for name, span in self.spans.items():
            mine = pc.fill_null(pc.equal(sources, name), False)
            wanted, own = ids.filter(mine), self.ids[span]
            # Hashing a few wanted ids is much quicker than hashing a whole source's.
            few = 0 < 4 * len(wanted) < len(own)
            near = np.flatnonzero(pc.is_in(own, wanted)) if few else np.arange(len(own))
            if len(wanted):
                rows = pc.fill_null(pc.index_in(wanted, own.take(near) if few else own), -1)
                numbers[np.asarray(mine)] = np.append(near + span.start, -1)[rows]
        return numbers

    def take(self, numbers: Ints) -> "Records":
        """Some of the records. `numbers` must rise."""
        return self.rearranged(numbers, self.blank(numbers).sources)

    def blank(self, numbers: Ints) -> "Records":
        """As `take`, with only the number of records in each source."""
        sizes = np.diff(np.searchsorted(numbers, self.starts)).tolist()
        return Records.counting(Source(s.name, n) for s, n in zip(self.sources, sizes, strict=True))

    @classmethod
    def counting(cls, sources: Iterable[Source]) -> "Records":
        """Records of which only the sources are known."""
        sources = tuple(sources)
        return cls(sources, pa.nulls(sum(source.size for source in sources)), pa.table({}))

    def rearranged(self, numbers: Ints, sources: tuple[Source, ...]) -> "Records":
        """The records with these numbers, which make up those sources in turn."""
        with_blanks = {name: typed.take(numbers) for name, typed in self.with_blanks.items()}
        ids, table = self.ids.take(numbers), _spelt_out(self.cells.take(numbers))
        return Records(sources, ids, table, self.id_column, with_blanks)

    def describe(self) -> str:
        return " and ".join(
            f"{source.name} ({counted(source.size, 'record')})" for source in self.sources
        )

    @property
    def header(self) -> dict[str, str]:
        sources = [[source.name, source.size] for source in self.sources]
        blanks = {"blanks": list(self.with_blanks)} if self.with_blanks else {}
        return {"cutline": json.dumps({"sources": sources, "id": self.id_column, **blanks})}

    def to_table(self, *, packed: bool = False) -> pa.Table:
        """The form in which a snapshot is stored: the ids, then the columns, `packed` or not."""
        cells = self.cells if packed else self.table
        return pa.Table.from_arrays(
            [self.ids, *(self.with_blanks.get(name, cells[name]) for name in self.columns)],
            names=["", *self.columns],
            metadata=self.header,
        )

    @classmethod
    def from_table(cls, table: pa.Table) -> "Records":
        header = json.loads(table.schema.metadata[b"cutline"])
        columns = table.remove_column(0).replace_schema_metadata()
        with_blanks = {name: columns[name] for name in header.get("blanks", ())}
        for name, typed in with_blanks.items():
            place = columns.column_names.index(name)
            columns = columns.set_column(place, name, text.blank_to_missing(text.flat(typed)))
        return cls(
            sources=tuple(Source(name, size) for name, size in header["sources"]),
            ids=table.column(0).combine_chunks(),
            table=columns,
            id_column=header["id"],
            with_blanks=with_blanks,
        )
