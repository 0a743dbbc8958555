"""The records that a table names by source and id.

Ten million pairs mention far fewer records, so all work on text is done on the distinct mentions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.interop.readers.cells import refuse_rows, tidied
from cutline.interop.readers.columns import PairColumns
from cutline.records import text
from cutline.records.reading import Reading
from cutline.records.records import Records, Source
from cutline.records.typed import as_text
from cutline.threads import in_order


@dataclass(frozen=True, eq=False)
class RecordReferences:
    """The records that a column names. `codes` has an entry a row; the rest, one a record."""

    column: str
    codes: Ints
    ids: pa.Array
    sources: pa.Array | None = None
    named_by: tuple[str | None, ...] = ()
    """The columns that name records or judge them, and so show none of their values."""
    paired: bool = False

    @classmethod
    def read(
        cls, reading: Reading, id_column: str, source_column: str | None
    ) -> "RecordReferences":
        codes, ids = _distinct(reading, id_column, "Give every row an id.")
        side = cls(id_column, codes, ids, named_by=(id_column, source_column))
        if source_column is None:
            return side
        homes, names = _distinct(reading, source_column, "Give every row a source.")
        names = tidied(names)
        if len(names) == 1:
            return side.within(names[0].as_py())
        both = pa.array(homes.astype(np.int64) * len(ids) + codes).dictionary_encode()
        home, own = np.divmod(np.asarray(both.dictionary), max(len(ids), 1))
        codes = np.asarray(both.indices)
        return replace(side, codes=codes, ids=ids.take(own), sources=names.take(home))

    @property
    def examples(self) -> Ints:
        """One row of each record."""
        rows = np.empty(len(self.ids), np.int64)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def within(self, source: str) -> "RecordReferences":
        return replace(self, sources=pa.repeat(source, len(self.ids)))


def read_sides(reading: Reading, columns: PairColumns) -> list[RecordReferences]:
    """The left records of the pairs, and the right."""
    sides = zip(columns.ids(reading), (columns.source_l, columns.source_r), strict=True)
    found = in_order(lambda side: RecordReferences.read(reading, *side), sides)
    return [replace(side, paired=True) for side in found]


def _distinct(reading: Reading, column: str, remedy: str) -> tuple[Ints, pa.Array]:
    values = reading.table[column]
    refuse_rows(reading, column, text.flags(values.is_null(nan_is_null=True)), remedy)
    encoded = pc.dictionary_encode(values).combine_chunks()
    return np.asarray(encoded.indices), as_text(encoded.dictionary)


def rebuild(
    reading: Reading, sides: Sequence[RecordReferences], fields: Sequence[str]
) -> tuple[Records, list[Ints]]:
    """The records that pairs mention, with the fields that the table carries, and each row's."""
    # One blank turns a whole column of numbers into `495.0`.
    floats = [pc.all(pc.ends_with(side.ids, ".0")).as_py() for side in sides]
    if any(floats) and not all(floats):
        sides = [replace(side, ids=tidied(side.ids)) for side in sides]
    keys = pa.concat_tables(pa.table({"source": side.sources, "id": side.ids}) for side in sides)
    # Sorting makes the snapshot the same in whatever order the pairs came.
    order = np.asarray(pc.sort_indices(keys, [("source", "ascending"), ("id", "ascending")]))
    sources, ids = (text.flat(column.take(order)) for column in keys.columns)
    is_new = np.ones(len(order), np.bool_)
    is_new[1:] = text.flags(pc.not_equal(ids[1:], ids[:-1]))
    is_new[1:] |= text.flags(pc.not_equal(sources[1:], sources[:-1]))
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.cumsum(is_new) - 1
    examples = [_examples(side) for side in sides]

    def column(field: str) -> pa.Array:
        parts = (
            as_text(reading.table[field + suffix].filter(rows).combine_chunks()).take(places)
            for suffix, (rows, places) in zip(("_l", "_r"), examples, strict=True)
        )
        return pa.concat_arrays(list(parts)).take(order[is_new])

    ids = ids.filter(is_new)
    # A table with no columns has no rows either, unless it is cut from one that has.
    table = pa.table([ids, *in_order(column, fields)], ["", *fields]).remove_column(0)
    counts = sources.filter(is_new).value_counts().to_pylist()
    homes = tuple(Source(count["values"], count["counts"]) for count in counts)
    name = sides[0].column
    records = Records(homes, ids, table, name[:-2] if name.endswith("_l") else "id")
    found = np.split(numbers, [len(sides[0].ids)])
    return records, [own[side.codes] for side, own in zip(sides, found, strict=True)]


def _examples(side: RecordReferences) -> tuple[pa.Array, Ints]:
    """A filter that keeps one row for each record, and each record's place among those rows."""
    rows = side.examples
    keep = np.zeros(len(side.codes), np.bool_)
    keep[rows] = True
    return pa.array(keep), np.argsort(np.argsort(rows))
