"""The columns that a set of comparisons reads, packed for the kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cutline.arrays import Ints
from cutline.engine.compare.lexicon import Lexicon, Shelf, Vocabulary, build_lexicon
from cutline.errors import InputError
from cutline.records.columns import Column, share_codes
from cutline.records.fields import Key
from cutline.records.values import Values
from cutline.spec.levels import METRICS, Comparison, Condition
from cutline.threads import in_order, slices

Operand = tuple[Key, str]
"""A key, and whether it is read as text, items, tokens, a number or a point."""


@dataclass(frozen=True, eq=False)
class Operands:
    """`codes[record, position]` is the record's cell in the lexicon, or 0 when it is missing."""

    positions: dict[Operand, int]
    shelves: list[Shelf]
    codes: Ints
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
    placed = [(c, shelf) for shared, shelf in zip(columns, shelves, strict=True) for c in shared]
    codes = np.empty((len(values.records), len(placed)), np.int32)

    def fill(rows: slice) -> None:
        own = np.array([column.codes[rows] for column, _ in placed], np.int32)
        firsts = np.array([[shelf.first] for _, shelf in placed], np.int32)
        codes[rows] = ((own + firsts) * (own >= 0)).T

    list(in_order(fill, slices(len(codes) if placed else 0, 1 << 14), threads))
    positions = {operand: i for i, operand in enumerate(o for group in distinct for o in group)}
    return Operands(positions, [shelf for _, shelf in placed], codes, lexicon)


def _column(values: Values, operand: Operand) -> Column:
    key, reads = operand
    column = values.column(key)
    dimensions = {"number": 1, "point": 2}.get(reads)
    if dimensions and (column.numbers is None or column.numbers.ndim != dimensions):
        kinds = "point" if reads == "point" else "number or date"
        raise InputError(f"A level measures {key} as a {reads}; make that field's kind {kinds}.")
    return column
