"""Comparisons compiled to a table of tests and jumps, and the kernel that runs it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cutline.arrays import Floats, Ints, Words
from cutline.engine.compare.lexicon import Lexicon
from cutline.engine.compare.metrics import CODES, metric_of, passes
from cutline.engine.compare.operands import (
    MANY,
    SPELLED,
    STEP,
    Operands,
    Readings,
    cell_of,
    entry_of,
)
from cutline.engine.compare.strings import Scratch
from cutline.jit import helper, kernel, prefetch
from cutline.records.fields import Key
from cutline.records.values import Values
from cutline.spec.levels import EDIT_METRICS, Comparison, Condition

METRIC, LEFT, RIGHT, LIMIT, IF_TRUE, IF_FALSE = range(6)
AHEAD = 4
"""How many records ahead each step of prefetching works."""


class Program(NamedTuple):
    """A jump is the row of the next test, or `-1 - gamma` once the level is known."""

    tests: Ints
    cuts: Floats
    entries: Ints
    """`entries[comparison, gamma]` starts at that level."""
    readings: Readings
    present: Words
    """`present[record, comparison]` has a bit for each group of keys that the record has."""
    lexicon: Lexicon

    def scratch(self, longest: int) -> Scratch:
        limit = int(self.tests[:, LIMIT].max(initial=0))
        return Scratch.of(longest, limit, len(self.lexicon.weights))


def compile_program(
    values: Values, comparisons: Sequence[Comparison], operands: Operands
) -> Program:
    tests: list[tuple[int, ...]] = []
    cuts: list[float] = []

    def emit(condition: Condition, owner: Comparison, if_true: int, if_false: int) -> int:
        if condition.metric is not None:
            sides = operands.of(condition, owner)
            limit = _edit_limit(owner, condition.metric)
            tests.append((CODES[condition.metric], *sides, limit, if_true, if_false))
            cuts.append(1.0 if condition.cut is None else condition.cut)
            return len(tests) - 1
        for part in reversed(condition.all):
            if_true = emit(part, owner, if_true, if_false)
        for part in reversed(condition.any):
            if_false = emit(part, owner, if_true, if_false)
        return if_false if condition.any else if_true

    depth = max((len(comparison.levels) for comparison in comparisons), default=1)
    entries = np.full((len(comparisons), depth), -1, np.int32)
    present = np.zeros((len(values.records), len(comparisons)), np.uint8)
    for c, comparison in enumerate(comparisons):
        for gamma in range(1, len(comparison.levels)):
            weaker = int(entries[c, gamma - 1])
            entries[c, gamma:] = emit(comparison.level(gamma), comparison, -1 - gamma, weaker)
        present[:, c] = _presence(values, comparison)
    table = np.array(tests, np.int32).reshape(-1, 6)
    return Program(table, np.array(cuts), entries, operands.readings, present, operands.lexicon)


def _edit_limit(comparison: Comparison, metric: str) -> int:
    if metric not in EDIT_METRICS:
        return 0
    tests = (test for level in comparison.levels for test in level.tests())
    cuts = [test.cut or 0 for test in tests if test.metric == metric]
    return int(max(cuts, default=0))


def _presence(values: Values, comparison: Comparison) -> Words:
    groups = comparison.needs or [(Key(field=name),) for name in comparison.fields[:8]]
    bits = np.zeros(len(values.records), np.uint8)
    for bit, group in enumerate(groups):
        has = np.logical_and.reduce([values.column(key).codes >= 0 for key in group])
        bits |= np.uint8(1 << bit) * has
    return bits


@helper
def decide(program: Program, at: int, left: int, right: int, scratch: Scratch) -> int:
    """Run from test `at` until a level holds, and give its gamma."""
    tests = program.tests
    last_metric = last_x = last_y = -1
    value = 0.0
    while at >= 0:
        metric = tests[at, METRIC]
        x = cell_of(program.readings, left, tests[at, LEFT])
        y = cell_of(program.readings, right, tests[at, RIGHT])
        if x == 0 or y == 0:
            at = tests[at, IF_FALSE]
            continue
        # Bands of one metric follow each other, and need it measured only once.
        if metric != last_metric or x != last_x or y != last_y:
            value = metric_of(metric, x, y, tests[at, LIMIT], program.lexicon, scratch)
            last_metric, last_x, last_y = metric, x, y
        at = tests[at, IF_TRUE if passes(metric, value, program.cuts[at]) else IF_FALSE]
    return -1 - at


@helper
def look_ahead(program: Program, records: Ints, i: int) -> None:
    """Prefetch for the records after the i-th: one's row, what a nearer one's row points to, and
    the cells of one that is nearer still."""
    readings, last = program.readings, len(records) - 1
    near, further = records[min(i + AHEAD, last)], records[min(i + 2 * AHEAD, last)]
    furthest = records[min(i + 3 * AHEAD, last)]
    prefetch(readings.codes, furthest)
    prefetch(readings.codes, furthest + 1)  # where the row's end may be
    prefetch(program.present, furthest)
    for k in range(len(readings.operands)):
        if readings.operands[k, MANY] & (readings.operands[k, STEP] > 0):
            prefetch(readings.cells, entry_of(readings, further, k))
        if readings.operands[k, MANY] & readings.operands[k, SPELLED]:
            prefetch(program.lexicon.cells, cell_of(readings, near, k))


@kernel
def decide_pairs(
    program: Program, c: int, left: Ints, right: Ints, gammas: Ints, scratch: Scratch
) -> None:
    """Replace each pair's upper bound on comparison c, in `gammas`, by its level."""
    for p in range(len(gammas)):
        later = min(p + 2 * AHEAD, len(gammas) - 1)
        prefetch(program.readings.codes, left[later])
        prefetch(program.readings.codes, right[later])
        if gammas[p] > 0:
            gammas[p] = decide(program, program.entries[c, gammas[p]], left[p], right[p], scratch)
