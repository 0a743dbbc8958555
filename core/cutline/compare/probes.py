"""Cheap upper bounds on a pair's levels, for one record against a tile of others.

Two signatures bound the symbols that two values share: c ≤ min(|a| − only_a, |b| − only_b). Edit
distance is at least max(|a|, |b|) − c, Jaro at most (c/|a| + c/|b| + 1)/3, and set scores follow
from c. So the strongest level that a pair could reach is a look-up by (|a|, |b|, c).
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cutline.arrays import Floats, Ints, Words
from cutline.compare import metrics
from cutline.compare.levels import METRICS, Comparison, Condition
from cutline.compare.lexicon import initial_of, length_of
from cutline.compare.metrics import CODES, gap_of, passes, set_score
from cutline.compare.operands import Operands
from cutline.compare.program import Program
from cutline.jit import bit_count, helper, kernel

TILE = 1024
_LONG = 64
"""Values this long or longer are not bounded."""
METRIC, LEFT, RIGHT, GAMMA, TABLE, SIDE = range(6)


class Probes(NamedTuple):
    """A probe reads two operands. Rows `spans[c]` to `spans[c + 1]` belong to comparison c.

    `GAMMA` is the level that equal values, or a passed number test, could reach. `TABLE` is where
    a text probe's look-up starts in `tables`, and `SIDE` the number of lengths that it has.
    """

    rows: Ints
    cuts: Floats
    spans: Ints
    tables: Ints


class Tile(NamedTuple):
    """One thread's contiguous copy of up to `TILE` records, by operand or comparison."""

    codes: Ints
    signatures: Ints
    numbers: Floats
    shapes: Words
    present: Words
    bounds: Ints

    @classmethod
    def of(cls, program: Program) -> "Tile":
        operands, comparisons = (program.codes.shape[1], TILE), (program.present.shape[1], TILE)
        signatures = np.empty(operands, np.int64)
        return cls(
            np.empty(operands, np.int32),
            signatures,
            signatures.view(np.float64),
            np.empty(operands, np.uint16),
            np.empty(comparisons, np.uint8),
            np.empty(comparisons, np.int8),
        )


def _necessary(condition: Condition) -> Iterator[Condition]:
    """Single tests of which at least one holds whenever the condition does."""
    if condition.metric:
        yield condition
    for part in condition.all[:1] or condition.any:
        yield from _necessary(part)


def compile_probes(comparisons: Sequence[Comparison], operands: Operands) -> Probes:
    rows: list[tuple[int, ...]] = []
    cuts: list[float] = []
    spans, tables = [0], [np.zeros(0, np.int8)]
    for comparison in comparisons:
        by_sides: dict[tuple[int, int], list[tuple[int, int, float]]] = {}
        for gamma in range(1, len(comparison.levels)):
            for test in _necessary(comparison.level(gamma)):
                assert test.metric is not None
                metric, cut, sides = (
                    CODES[test.metric],
                    test.cut or 0,
                    operands.of(test, comparison),
                )
                if METRICS[test.metric].reads in ("text", "items"):
                    by_sides.setdefault(sides, []).append((gamma, metric, cut))
                    continue
                if metric == metrics.KM:  # no nearer than the gap in latitude
                    metric, cut = metrics.GAP, math.degrees(cut / metrics.EARTH_KM) + 1e-9
                rows.append((metric, *sides, gamma, 0, 0))
                cuts.append(cut)
        for sides, tests in by_sides.items():
            fuzzy = [test for test in tests if test[1] != metrics.EXACT]
            side = min(operands.shelves[sides[0]].longest, _LONG) + 1 if fuzzy else 0
            table = np.zeros((side, 2, side, side), np.int8)
            for gamma, metric, cut in fuzzy:
                _mark_reachable(table, gamma, metric, float(cut))
            kind = metrics.JARO if fuzzy else metrics.EXACT
            rows.append((kind, *sides, tests[-1][0], sum(map(len, tables)), side))
            cuts.append(0.0)
            tables.append(table.ravel())
        spans.append(len(rows))
    packed = np.array(rows, np.int64).reshape(-1, 6)
    return Probes(packed, np.array(cuts, float), np.array(spans), np.concatenate(tables))


@kernel
def _mark_reachable(table: Ints, gamma: int, metric: int, cut: float) -> None:
    """Set `table[|a|, same initial, |b|, c]` to `gamma` where the test could pass."""
    for la in range(len(table)):
        for initial in range(2):
            for lb in range(len(table)):
                for common in range(min(la, lb) + 1):
                    if metric >= metrics.SHARED:
                        best = set_score(metric, common, la, lb)
                    elif metric >= metrics.LEVENSHTEIN:
                        best = max(la, lb) - common
                    elif metric == metrics.START:
                        best = initial * common / max(min(la, lb), 1)
                    else:
                        best = (common / la + common / lb + 1) / 3 + 1e-9 if common else 0.0
                        if metric == metrics.JARO_WINKLER and initial and best > 0.7:
                            best += 0.1 * min(common, 4) * (1 - best)
                    if max(la, lb) == _LONG or passes(metric, best, cut):
                        table[la, initial, lb, common] = gamma


@helper
def _shape(place: int) -> int:
    return initial_of(place) << 8 | min(length_of(place), _LONG)


@helper
def gather(program: Program, probes: Probes, members: Ints, tile: Tile) -> None:
    """Copy what the probes read of `members` into the tile."""
    for j in range(len(members)):
        for k in range(program.codes.shape[1]):
            tile.codes[k, j] = program.codes[members[j], k]
        for c in range(program.present.shape[1]):
            tile.present[c, j] = program.present[members[j], c]
    done = 0
    for p in range(len(probes.rows)):
        k = probes.rows[p, RIGHT]
        if probes.rows[p, METRIC] == metrics.EXACT or (k < 63 and done >> k & 1):
            continue
        done |= 1 << min(k, 63)
        for j in range(len(members)):
            cell = np.uint32(tile.codes[k, j])
            tile.signatures[k, j] = program.lexicon.cells[cell, 0]
            tile.shapes[k, j] = _shape(program.lexicon.cells[cell, 1])


@helper
def bound(
    program: Program, probes: Probes, c: int, left: int, tile: Tile, lo: int, hi: int
) -> None:
    """Set `tile.bounds[c, lo:hi]` to the strongest gamma that `left` could reach with each."""
    bounds = tile.bounds[c, lo:hi]
    for j in range(len(bounds)):
        bounds[j] = 0
    for p in range(probes.spans[c], probes.spans[c + 1]):
        metric, k, top = probes.rows[p, METRIC], probes.rows[p, RIGHT], probes.rows[p, GAMMA]
        x = program.codes[left, probes.rows[p, LEFT]]
        if x == 0:
            continue
        codes = tile.codes[k, lo:hi]
        if metric == metrics.EXACT:
            for j in range(len(bounds)):
                bounds[j] = max(bounds[j], np.int8(top if codes[j] == x else 0))
        elif metric >= metrics.GAP:
            number, numbers, cut = (
                program.lexicon.numbers[x, 0],
                tile.numbers[k, lo:hi],
                probes.cuts[p],
            )
            for j in range(len(bounds)):
                near = passes(metric, gap_of(metric, number, numbers[j]), cut)
                bounds[j] = max(bounds[j], np.int8(top if near else 0))
        else:
            signature, shape = program.lexicon.cells[x, 0], _shape(program.lexicon.cells[x, 1])
            signatures, shapes = tile.signatures[k, lo:hi], tile.shapes[k, lo:hi]
            la, side = shape & 255, probes.rows[p, SIDE]
            table = probes.tables[probes.rows[p, TABLE] + la * 2 * side * side :]
            for j in range(len(bounds)):
                lb = shapes[j] & 255
                common = min(
                    la - bit_count(signature & ~signatures[j]),
                    lb - bit_count(signatures[j] & ~signature),
                )
                row = lb + side * (shapes[j] >> 8 == shape >> 8)
                gamma = table[np.uint32(row * side + common)]
                bounds[j] = max(bounds[j], np.int8(top) if codes[j] == x else gamma)
