"""A few records out of large snapshots, as a small snapshot whose values are already clean."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.records import text
from cutline.records.columns import Column, share_codes
from cutline.records.fields import Key
from cutline.records.records import Records, Source
from cutline.records.values import Values

MANY = 20_000
"""So many records repeat their values, and are quicker to gather by their codes."""


class Gathered(Values):
    """Some records of each of several snapshots in turn, with nothing cleaned again."""

    def __init__(self, *parts: tuple[Values, Ints], records: Records | None = None) -> None:
        size = sum(len(rows) for _, rows in parts)
        super().__init__(Records.counting([Source("", size)]) if records is None else records, ())
        self._parts = parts
        self.rarities.update(parts[-1][0].rarities)

    def prepare(self, keys: Iterable[Key], threads: int | None = None) -> None:
        """Gathering is too quick to share out."""

    def column(self, key: Key) -> Column:
        if (column := self._columns.get(key)) is None:
            parts = [(values.column(key), rows) for values, rows in self._parts]
            self._columns[key] = column = _joined(parts)
        return column

    def by_value(self, key: Key) -> tuple[Ints, Column]:
        """Each record stands for a value of its own, so that nothing is derived again."""
        return np.arange(len(self.records), dtype=np.int32), self.column(key)


def _joined(parts: list[tuple[Column, Ints]]) -> Column:
    if sum(len(rows) for _, rows in parts) > MANY:
        columns = share_codes([each.with_codes(each.codes[rows]) for each, rows in parts])
        return replace(columns[0], codes=np.concatenate([each.codes for each in columns]))
    codes = [column.codes[rows] for column, rows in parts]
    held = [(column, own[own >= 0]) for (column, _), own in zip(parts, codes, strict=True)]
    cells = pa.concat_arrays([text.flat(column.text.take(own)) for column, own in held])
    joint = cells.dictionary_encode()
    joined, numbers = np.concatenate(codes, dtype=np.int32), None
    joined[joined >= 0] = places = np.asarray(joint.indices)
    if each := [column.numbers[own] for column, own in held if column.numbers is not None]:
        numbers = np.concatenate(each)[np.unique(places, return_index=True)[1]]
    return Column(joined, joint.dictionary, numbers, parts[0][0].is_list)
