"""The columns that a set of comparisons reads, packed for the kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cutline.arrays import Bools, Ints, Words
from cutline.engine.compare.lexicon import Lexicon, Shelf, Vocabulary, build_lexicon
from cutline.errors import InputError
from cutline.jit import helper
from cutline.records.codes import side_by_side
from cutline.records.columns import Column, share_codes
from cutline.records.fields import Key
from cutline.records.values import Values
from cutline.spec.levels import METRICS, Comparison, Condition

Operand = tuple[Key, str]
"""A key, and whether it is read as text, items, tokens, a number or a point."""
FIELD, START, STEP, SCATTERED = range(4)
_CACHED = 1 << 13
"""The cells of so few values stay in the cache."""


class Readings(NamedTuple):
    """Each record's cell in the lexicon for each operand, or 0 when it is missing.

    A record holds only a code for each field, and the rest follows from the field's value.
    """

    codes: Words
    operands: Ints
    """Each one's `FIELD` in `codes`, the `START` and `STEP` of its entries in `cells`, and whether
    what they point to is too `SCATTERED` to stay in the cache."""
    cells: Ints

    @classmethod
    def of(cls, codes: Words, tables: Sequence[Ints], scattered: Bools) -> "Readings":
        """A field's table has a column for each of its operands. Its first row is for no value."""
        operands, start = [], 0
        for field, table in enumerate(tables):
            step = table.shape[1]
            operands += [(field, start + k, step) for k in range(step)]
            start += table.size
        described = np.column_stack([np.reshape(operands, (-1, 3)), scattered]).astype(np.int64)
        cells = np.concatenate([np.zeros(0, np.int32), *(table.ravel() for table in tables)])
        return cls(codes, described, cells)

    def of_records(self, records: Ints) -> Ints:
        """A row of cells for each."""
        field, start, step, _ = self.operands.T
        return np.asarray(self.cells[start + step * self.codes[records][:, field]])


@helper
def entry_of(readings: Readings, record: int, k: int) -> int:
    code = np.int64(readings.codes[np.uint32(record), np.uint32(readings.operands[k, FIELD])])
    return int(readings.operands[k, START] + readings.operands[k, STEP] * code)


@helper
def cell_of(readings: Readings, record: int, k: int) -> int:
    return int(readings.cells[np.uint64(entry_of(readings, record, k))])


@dataclass(frozen=True, eq=False)
class Operands:
    positions: dict[Operand, int]
    shelves: list[Shelf]
    readings: Readings
    lexicon: Lexicon

    def of(self, test: Condition, comparison: Comparison) -> tuple[int, int]:
        """The positions that a single test reads on the left and on the right."""
        left, right = _operands(test, comparison)
        return self.positions[left], self.positions[right]


def _operands(test: Condition, comparison: Comparison) -> tuple[Operand, Operand]:
    assert test.metric is not None
    left, right = test.keys(comparison.subject)
    return (left, METRICS[test.metric].reads), (right, METRICS[test.metric].reads)


def pack_operands(
    values: Values, comparisons: Sequence[Comparison], threads: int | None = None
) -> Operands:
    """Intern and pack what the comparisons test."""
    # Operands that are tested against each other must share a vocabulary.
    groups: dict[Operand, tuple[Operand, ...]] = {}
    spelled: set[Operand] = set()
    for comparison in comparisons:
        for test in (test for level in comparison.levels for test in level.tests()):
            sides = _operands(test, comparison)
            merged = tuple(dict.fromkeys(o for side in sides for o in groups.get(side, (side,))))
            groups.update(dict.fromkeys(merged, merged))
            if test.metric != "exact":
                spelled.update(sides)
    values.prepare([key for key, _ in groups], threads)

    distinct = list(dict.fromkeys(groups.values()))
    columns = [share_codes([_column(values, operand) for operand in group]) for group in distinct]
    vocabularies = [
        Vocabulary(
            shared[0],
            group[0][1] if spelled.intersection(group) else "code",
            partial(values.tokens, [key for key, _ in group]),
        )
        for group, shared in zip(distinct, columns, strict=True)
    ]
    lexicon, shelves = build_lexicon(vocabularies, threads)
    by_field: dict[str, list[tuple[Operand, Column, Shelf]]] = {}
    for group, shared, shelf in zip(distinct, columns, shelves, strict=True):
        for operand, column in zip(group, shared, strict=True):
            by_field.setdefault(operand[0].field, []).append((operand, column, shelf))
    placed = [each for own in by_field.values() for each in own]
    codes = side_by_side([values.by_value(Key(field=name))[0] for name in by_field])
    tables = [_cells_by_value([each[1:] for each in own]) for own in by_field.values()]
    scattered = [operand in spelled and len(c.text) > _CACHED for operand, c, _ in placed]
    positions = {operand: k for k, (operand, _, _) in enumerate(placed)}
    readings = Readings.of(codes, tables, np.array(scattered, bool))
    return Operands(positions, [shelf for _, _, shelf in placed], readings, lexicon)


def _cells_by_value(operands: Sequence[tuple[Column, Shelf]]) -> Ints:
    table = np.zeros((len(operands[0][0].codes) + 1, len(operands)), np.int32)
    for k, (column, shelf) in enumerate(operands):
        np.add(column.codes, shelf.first, out=table[1:, k], where=column.codes >= 0)
    return table


def _column(values: Values, operand: Operand) -> Column:
    key, reads = operand
    _, column = values.by_value(key)
    dimensions = {"number": 1, "point": 2}.get(reads)
    if dimensions and (column.numbers is None or column.numbers.ndim != dimensions):
        kinds = "point" if reads == "point" else "number or date"
        raise InputError(f"A level measures {key} as a {reads}; make that field's kind {kinds}.")
    return column
