"""Cheap upper bounds on a pair's levels, for one record against a tile of others."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cutline.arrays import Bools, Floats, Ints, Words
from cutline.engine.compare import metrics
from cutline.engine.compare.lexicon import mark, start_of
from cutline.engine.compare.look_ups import EQUAL, HUNDREDTHS, look_up, shape_of
from cutline.engine.compare.metrics import CODES, gap_of, passes, token_score
from cutline.engine.compare.operands import Operands, cell_of
from cutline.engine.compare.program import Program, look_ahead
from cutline.jit import bit_count, helper, prefetch
from cutline.spec.levels import Comparison, Condition

TILE = 512
METRIC, LEFT, RIGHT, GAMMA, TABLE, SIDE, SURE = range(7)


class Probes(NamedTuple):
    """A probe reads two operands. Rows `spans[c]` to `spans[c + 1]` belong to comparison c.

    `GAMMA` is the level that equal values, or a passed number test, could reach. `TABLE` is where
    a text probe's look-up starts in `tables`, and `SIDE` the number of lengths that it has.
    A probe is `SURE` if it is the whole test of that level.
    """

    rows: Ints
    cuts: Floats
    spans: Ints
    tables: Ints

    def only(self, wanted: Bools) -> "Probes":
        """Those of some comparisons. A pair could then reach any level of the others."""
        sizes = np.diff(self.spans)
        rows, spans = np.repeat(wanted, sizes), np.append(0, np.cumsum(sizes * wanted))
        return Probes(self.rows[rows], self.cuts[rows], spans, self.tables)

    def sure_of(self, c: int) -> Ints:
        """The gammas of a comparison at which a bound is the level itself."""
        rows = self.rows[self.spans[c] : self.spans[c + 1]]
        return np.asarray(rows[rows[:, SURE] > 0, GAMMA])


class Tile(NamedTuple):
    """One thread's contiguous copy of up to `TILE` records, by operand or comparison."""

    codes: Ints
    signatures: Ints
    numbers: Floats
    shapes: Ints
    """A value's length, the symbols that its signature has no bit for, and its initial."""
    present: Words
    bounds: Ints
    places: Ints
    marks: Ints
    totals: Floats
    """A pair whose total is -inf is not wanted, and its cosines are not measured."""

    @classmethod
    def of(cls, program: Program) -> "Tile":
        operands = len(program.readings.operands), TILE
        comparisons = program.present.shape[1], TILE
        signatures = np.empty(operands, np.int64)
        return cls(
            np.empty(operands, np.int32),
            signatures,
            signatures.view(np.float64),
            np.empty(operands, np.int32),
            np.empty(comparisons, np.uint8),
            np.empty(comparisons, np.int8),
            np.empty(TILE, np.uint32),
            np.zeros(len(program.lexicon.weights), np.int32),
            np.zeros(TILE, np.float32),
        )


def _necessary(condition: Condition) -> Iterator[Condition]:
    """Single tests of which at least one holds whenever the condition does."""
    if condition.metric:
        yield condition
    for part in condition.all[:1] or condition.any:
        yield from _necessary(part)


def _is_sure(level: Condition) -> bool:
    metric = CODES.get(level.metric or "", metrics.KM)
    return metric == metrics.EXACT or metrics.GAP <= metric < metrics.KM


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
                if metric < metrics.GAP:
                    by_sides.setdefault(sides, []).append((gamma, metric, cut))
                    continue
                if metric == metrics.KM:  # no nearer than the gap in latitude
                    metric, cut = metrics.GAP, math.degrees(cut / metrics.EARTH_KM) + 1e-9
                rows.append((metric, *sides, gamma, 0, 0, _is_sure(comparison.level(gamma))))
                cuts.append(cut)
        for sides, tests in by_sides.items():
            kind, table = look_up(tests, operands.shelves[sides[0]].longest)
            top, start = tests[-1][0], sum(map(len, tables))
            rows.append((kind, *sides, top, start, len(table), _is_sure(comparison.level(top))))
            cuts.append(0.0)
            tables.append(table.ravel())
        spans.append(len(rows))
    packed = np.array(rows, np.int64).reshape(-1, 7)
    return Probes(packed, np.array(cuts, float), np.array(spans), np.concatenate(tables))


@helper
def gather(program: Program, probes: Probes, members: Ints, tile: Tile) -> None:
    """Copy what the probes read of `members` into the tile."""
    for j in range(len(members)):
        look_ahead(program, members, j)
        for k in range(len(tile.codes)):
            tile.codes[k, j] = cell_of(program.readings, members[j], k)
        for c in range(program.present.shape[1]):
            tile.present[c, j] = program.present[members[j], c]
    done = 0
    for p in range(len(probes.rows)):
        k = probes.rows[p, RIGHT]
        if probes.rows[p, METRIC] == metrics.EXACT or (k < 63 and done >> k & 1):
            continue
        done |= 1 << min(k, 63)
        if metrics.WORDS <= probes.rows[p, METRIC] < metrics.GAP:
            for j in range(len(members)):
                cell = np.uint32(tile.codes[k, j])
                prefetch(program.lexicon.items, start_of(program.lexicon.cells[cell, 1]))
            continue
        for j in range(len(members)):
            cell = np.uint32(tile.codes[k, j])
            tile.signatures[k, j] = program.lexicon.cells[cell, 0]
            tile.shapes[k, j] = shape_of(tile.signatures[k, j], program.lexicon.cells[cell, 1])


@helper
def bound(
    program: Program, probes: Probes, c: int, left: int, tile: Tile, lo: int, hi: int
) -> None:
    """Set `tile.bounds[c, lo:hi]` to the strongest gamma that `left` could reach with each."""
    bounds = tile.bounds[c, lo:hi]
    least = 0 if probes.spans[c] < probes.spans[c + 1] else program.entries.shape[1] - 1
    for j in range(len(bounds)):
        bounds[j] = least
    for p in range(probes.spans[c], probes.spans[c + 1]):
        metric, k, top = probes.rows[p, METRIC], probes.rows[p, RIGHT], probes.rows[p, GAMMA]
        x = cell_of(program.readings, left, probes.rows[p, LEFT])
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
                near = passes(metric, gap_of(metric, number, numbers[j]), cut) & (codes[j] > 0)
                bounds[j] = max(bounds[j], np.int8(top if near else 0))
        elif metric >= metrics.WORDS:
            lexicon, table = program.lexicon, probes.tables[probes.rows[p, TABLE] :]
            mark(lexicon, x, tile.marks, True)
            for j in range(len(bounds)):
                if tile.totals[lo + j] > -np.inf:
                    score = token_score(metrics.WORDS, x, codes[j], lexicon, tile.marks)
                    bounds[j] = max(bounds[j], table[int(score * HUNDREDTHS)])
            mark(lexicon, x, tile.marks, False)
        else:
            signature = program.lexicon.cells[x, 0]
            shape, side = shape_of(signature, program.lexicon.cells[x, 1]), probes.rows[p, SIDE]
            signatures, shapes, places = (
                tile.signatures[k, lo:hi],
                tile.shapes[k, lo:hi],
                tile.places,
            )
            # Two loops, because the first has no look-up and so runs on vectors.
            for j in range(len(bounds)):
                spare = min(shape >> 8 & 255, shapes[j] >> 8 & 255)
                row = (shapes[j] & 255) + (side if shapes[j] >> 16 == shape >> 16 else 0)
                place = row * side + bit_count(signature & signatures[j]) + spare
                places[j] = EQUAL if codes[j] == x else place
            table = probes.tables[probes.rows[p, TABLE] + (shape & 255) * 2 * side * side :]
            for j in range(len(bounds)):
                bounds[j] = max(bounds[j], table[places[j]])
