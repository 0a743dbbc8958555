"""A column as its distinct values, and a code for each record."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Floats, Ints
from cutline.records.codes import count_codes, translate
from cutline.records.interning import intern_cells
from cutline.records.text import JOIN, flat
from cutline.records.words import split_words


@dataclass(frozen=True, eq=False)
class Column:
    """One key's values. `codes` has an entry a record, -1 for missing; the rest, one a value."""

    codes: Ints
    text: pa.Array
    numbers: Floats | None = None
    is_list: bool = False

    @cached_property
    def counts(self) -> Ints:
        return count_codes(self.codes, len(self.text))

    @cached_property
    def present(self) -> int:
        """How many records have a value."""
        return int(self.counts.sum())

    @property
    def items(self) -> pa.ListArray:
        """Each value's list entries or words."""
        return pc.split_pattern(self.text, JOIN) if self.is_list else split_words(self.text)

    def with_codes(self, codes: Ints) -> "Column":
        """With these codes for the records, and only the values that some record still has."""
        used = np.flatnonzero(count_codes(codes, len(self.text)))
        places = np.full(len(self.text), -1, np.int32)
        places[used] = np.arange(len(used))
        numbers = None if self.numbers is None else self.numbers[used]
        return Column(
            translate(codes, places), self.text.take(used).cast(pa.string()), numbers, self.is_list
        )

    def recoded(self, text: pa.Array, numbers: Floats | None = None) -> "Column":
        """With each value replaced, so that some may now be equal or missing."""
        if text.equals(self.text):
            return Column(self.codes, self.text, numbers, self.is_list)
        new = intern(text)
        if len(new.text) == len(text):
            return Column(self.codes, new.text, numbers, self.is_list)
        if numbers is not None:
            old = np.zeros(len(new.text) + 1, np.int32)
            old[new.codes] = np.arange(len(text))
            numbers = numbers[old[:-1]]
        return Column(translate(self.codes, new.codes), new.text, numbers, self.is_list)


def intern(text: pa.Array | pa.ChunkedArray) -> Column:
    """Codes for text or whole numbers, in order of first appearance."""
    return Column(*intern_cells(text))


def share_codes(columns: Sequence[Column]) -> list[Column]:
    """The same columns over one vocabulary, so that their codes can be compared."""
    if len(columns) == 1:
        return list(columns)
    joint = intern(pa.concat_arrays([flat(column.text) for column in columns]))
    numbers, own = None, [column.numbers for column in columns if column.numbers is not None]
    if len(own) == len(columns):
        holders = np.zeros(len(joint.text), np.int32)
        holders[joint.codes] = np.arange(len(joint.codes))
        numbers = np.concatenate(own)[holders]
    parts = np.split(joint.codes, np.cumsum([len(column.text) for column in columns[:-1]]))
    return [
        Column(translate(column.codes, part), joint.text, numbers, columns[0].is_list)
        for column, part in zip(columns, parts, strict=True)
    ]
