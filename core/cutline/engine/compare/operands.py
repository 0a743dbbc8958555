"""The columns that a set of comparisons reads, packed for the kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from cutline.arrays import Ints, Words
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
FIELD, START, STEP, MANY, SPELLED = range(5)
_CACHED = 1 << 13
"""The cells of so few values stay in the cache."""


class Readings(NamedTuple):
    """Each record's cell in the lexicon for each operand, or 0 when it is missing.

    A record holds only a code for each field, and the rest follows from the field's value.
    """

    codes: Words
    operands: Ints
    """Each one's `FIELD` in `codes`, and the `START` and `STEP` of its entries in `cells`. With no
    step it has none, and its cells follow `START` in the order of the codes. It is worth
    prefetching if it has `MANY` values, and so are its cells if they are `SPELLED` out."""
    cells: Ints

    def of_records(self, records: Ints) -> Ints:
        """A row of cells for each."""
        field, start, step = self.operands.T[: STEP + 1]
        codes = self.codes[records][:, field]
        listed = self.cells[(start + step * codes) * (step > 0)]
        return np.asarray(np.where(step > 0, listed, (start + codes) * (codes > 0)), np.int32)


@helper
def entry_of(readings: Readings, record: int, k: int) -> int:
    code = np.int64(readings.codes[np.uint32(record), np.uint32(readings.operands[k, FIELD])])
    start, step = readings.operands[k, START], readings.operands[k, STEP]
    return int(start + step * code if step else (start + code) * (code > 0))


@helper
def cell_of(readings: Readings, record: int, k: int) -> int:
    entry = entry_of(readings, record, k)
    return int(readings.cells[np.uint64(entry)]) if readings.operands[k, STEP] else entry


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
    placed = {
        operand: (column, shelf)
        for group, shared, shelf in zip(distinct, columns, shelves, strict=True)
        for operand, column in zip(group, shared, strict=True)
    }
    positions = {operand: k for k, operand in enumerate(placed)}
    readings = _readings(values, placed, spelled)
    return Operands(positions, [shelf for _, shelf in placed.values()], readings, lexicon)


def _readings(
    values: Values, placed: dict[Operand, tuple[Column, Shelf]], spelled: set[Operand]
) -> Readings:
    fields = list(dict.fromkeys(key.field for key, _ in placed))
    rows, tables = dict.fromkeys(placed, (0, 0, 0, False, False)), [np.zeros(1, np.int32)]
    for field, name in enumerate(fields):
        own = [each for each in placed if each[0].field == name]
        listed = [each for each in own if not _is_in_order(placed[each][0])]
        start, size = sum(map(len, tables)), len(placed[own[0]][0].codes)
        # A value's entries are neighbours, after a row for no value.
        table = np.zeros((size + 1, len(listed)), np.int32)
        for each in own:
            column, shelf = placed[each]
            first, step = shelf.first - 1, 0
            if each in listed:
                k = listed.index(each)
                first, step = start + k, len(listed)
                np.add(column.codes, shelf.first, out=table[1:, k], where=column.codes >= 0)
            many = size > _CACHED and (each in spelled or each in listed[:1])
            rows[each] = field, first, step, many, each in spelled
        tables.append(table.ravel())
    codes = side_by_side([values.by_value(Key(field=name))[0] for name in fields])
    operands = np.array(list(rows.values()), np.int64).reshape(-1, 5)
    return Readings(codes, operands, np.concatenate(tables))


def _is_in_order(column: Column) -> bool:
    return np.array_equal(column.codes, np.arange(len(column.codes), dtype=np.int32))


def _column(values: Values, operand: Operand) -> Column:
    key, reads = operand
    _, column = values.by_value(key)
    dimensions = {"number": 1, "point": 2}.get(reads)
    if dimensions and (column.numbers is None or column.numbers.ndim != dimensions):
        kinds = "point" if reads == "point" else "number or date"
        raise InputError(f"A level measures {key} as a {reads}; make that field's kind {kinds}.")
    return column
