"""From the sources and ids in a table to record numbers.

Ten million pairs mention far fewer records, so all work on text is done on the distinct mentions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.interop.readers.cells import refuse_rows
from cutline.interop.readers.columns import PairColumns
from cutline.records import text
from cutline.records.headers import counted, listed
from cutline.records.reading import Reading
from cutline.records.records import Records, Source
from cutline.records.typed import as_text
from cutline.threads import in_order

SIDES = ("left", "right")
"""Source names for two files that a table tells apart only by their side of a pair."""

_SPLINK_NAME = "__splink__input_table_"
_MOST_RENAMED = 4


@dataclass(frozen=True, eq=False)
class RecordReferences:
    """The records that a column names. `codes` has an entry a row; the rest, one a record."""

    column: str
    codes: Ints
    ids: pa.Array
    sources: pa.Array | None = None

    @classmethod
    def read(
        cls, reading: Reading, id_column: str, source_column: str | None
    ) -> "RecordReferences":
        codes, ids = _distinct(reading, id_column, "Give every row an id.")
        if source_column is None:
            return cls(id_column, codes, ids)
        homes, names = _distinct(reading, source_column, "Give every row a source.")
        if len(names) == 1:
            return cls(id_column, codes, ids, pa.repeat(names[0], len(ids)))
        both = pa.array(homes.astype(np.int64) * len(ids) + codes).dictionary_encode()
        home, own = np.divmod(np.asarray(both.dictionary), max(len(ids), 1))
        return cls(id_column, np.asarray(both.indices), ids.take(own), names.take(home))

    def within(self, source: str) -> "RecordReferences":
        return replace(self, sources=pa.repeat(source, len(self.ids)))


def read_sides(reading: Reading, columns: PairColumns) -> list[RecordReferences]:
    """The left records of the pairs, and the right."""
    sides = zip(columns.ids(reading), (columns.source_l, columns.source_r), strict=True)
    return list(in_order(lambda side: RecordReferences.read(reading, *side), sides))


def _distinct(reading: Reading, column: str, remedy: str) -> tuple[Ints, pa.Array]:
    values = reading.table[column]
    refuse_rows(reading, column, text.flags(values.is_null(nan_is_null=True)), remedy)
    encoded = pc.dictionary_encode(values).combine_chunks()
    return np.asarray(encoded.indices), as_text(encoded.dictionary)


@dataclass(frozen=True, eq=False)
class Located:
    """For each column of ids, every row's record number, or -1 where there is no such record."""

    numbers: list[Ints]
    notes: tuple[str, ...] = ()

    @property
    def complete(self) -> bool:
        return all((numbers >= 0).all() for numbers in self.numbers)

    def require(
        self, reading: Reading, sides: Sequence[RecordReferences], records: Records
    ) -> list[Ints]:
        names = listed(source.name for source in records.sources)
        for side, numbers in zip(sides, self.numbers, strict=True):
            if (unknown := numbers < 0).any():
                row = int(unknown.argmax())
                code = side.codes[row]
                home = "" if side.sources is None else f" in “{side.sources[code].as_py()}”"
                raise InputError(
                    f"Row {reading.row(row)} of {reading.name} has the id "
                    f"“{side.ids[code].as_py()[:60]}”{home}, which is not among the records of "
                    f"{names} ({counted(int(unknown.sum()), 'such row')} in “{side.column}”). "
                    "Check that the file is about these records, and that no spreadsheet has "
                    "dropped the ids' leading zeros."
                )
        return self.numbers


def locate(sides: Sequence[RecordReferences], records: Records, *, rename: bool = True) -> Located:
    """Find each row's records. With `rename`, the table may have its own names for the sources."""
    first, *more = (source.name for source in records.sources)
    if sides[0].sources is None and not more:
        sides = [side.within(first) for side in sides]
    if sides[0].sources is None:
        if len(records.ids.unique()) == len(records):
            found = (pc.index_in(side.ids, value_set=records.ids) for side in sides)
            return _spread(sides, [np.asarray(pc.fill_null(each, -1)) for each in found])
        if len(sides) != 2 or len(more) != 1:
            raise InputError(
                "The sources share ids, so each id needs its source. Add a column with the "
                f"source's name ({listed([first, *more])}) beside each column of ids."
            )
        sides = [side.within(name) for side, name in zip(sides, SIDES, strict=True)]
    as_named = [records.find(side.sources, side.ids) for side in sides]
    names = sorted({name for side in sides for name in pc.unique(side.sources).to_pylist()})
    if not rename or set(names) <= {first, *more}:
        return _spread(sides, as_named)
    fits = list(_renamings(sides, records, names))
    by_position = names == list(SIDES) or all(name.startswith(_SPLINK_NAME) for name in names)
    if len(fits) > 1 and not by_position:
        raise InputError(
            f"The table calls the sources {listed(names)}, but the records are "
            f"{listed([first, *more])}. Name each file of records after its source."
        )
    if not fits:
        return _spread(sides, as_named)
    homes, found_there = fits[0]
    renamed = (f"“{a}” to be “{b}”" for a, b in zip(names, homes, strict=True) if a != b)
    return replace(_spread(sides, found_there), notes=(f"Took {' and '.join(renamed)}.",))


def _renamings(
    sides: Sequence[RecordReferences], records: Records, names: list[str]
) -> Iterator[tuple[tuple[str, ...], list[Ints]]]:
    """Each way to pair the table's sources with the records' that finds every id."""
    own = [source.name for source in records.sources]
    if len(own) > _MOST_RENAMED:
        return
    places = [pc.index_in(side.sources, value_set=pa.array(names)) for side in sides]
    for homes in permutations(own, len(names)):
        if all(name == home for name, home in zip(names, homes, strict=True) if name in own):
            found = [
                records.find(pa.array(homes).take(place), side.ids)
                for side, place in zip(sides, places, strict=True)
            ]
            if all((numbers >= 0).all() for numbers in found):
                yield homes, found


def _spread(sides: Sequence[RecordReferences], found: Sequence[Ints]) -> Located:
    return Located([numbers[side.codes] for side, numbers in zip(sides, found, strict=True)])


def rebuild(
    reading: Reading, sides: Sequence[RecordReferences], fields: Sequence[str]
) -> tuple[Records, Located]:
    """The records that pairs mention, with the fields that the table carries for them."""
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
    return records, _spread(sides, np.split(numbers, [len(sides[0].ids)]))


def _examples(side: RecordReferences) -> tuple[pa.Array, Ints]:
    """A filter that keeps one row for each record, and each record's place among those rows."""
    rows = np.empty(len(side.ids), np.int64)
    rows[side.codes] = np.arange(len(side.codes))
    keep = np.zeros(len(side.codes), np.bool_)
    keep[rows] = True
    return pa.array(keep), np.argsort(np.argsort(rows))
