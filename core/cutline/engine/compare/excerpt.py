"""A program for some of its records, with their values and no others."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutline.arrays import Ints
from cutline.engine.compare import metrics
from cutline.engine.compare.lexicon import MAX_LENGTH, START_BIT, Lexicon
from cutline.engine.compare.operands import FIELD, START, STEP, Readings
from cutline.engine.compare.program import LEFT, METRIC, RIGHT, Program
from cutline.jit import kernel


def program_for(program: Program, records: Ints) -> Program:
    """Record i of the result is `records[i]`."""
    used, codes = renumber(np.pad(program.readings.of_records(records), ((1, 0), (0, 0))))

    def measured_by(first: int, last: int) -> Ints:
        """The cells that these metrics read. One that is only tested for equality stays empty."""
        metric, read = program.tests[:, METRIC], np.zeros(len(used), bool)
        operands = program.tests[(first <= metric) & (metric <= last)][:, [LEFT, RIGHT]]
        read[codes[:, np.unique(operands)]] = True
        return np.flatnonzero(read)

    whole, cells = program.lexicon, np.zeros((len(used), 2), np.int64)
    spelled = measured_by(metrics.JARO, metrics.DAMERAU)
    listed = measured_by(metrics.SHARED, metrics.OVERLAP)
    weighed = measured_by(metrics.WORDS, metrics.NUMERALS)
    for own in (spelled, listed, weighed, measured_by(metrics.GAP, metrics.KM)):
        cells[own] = whole.cells[used[own]]
    symbols = _move(cells, spelled, whole.symbols, 0)
    items = _move(cells, listed, whole.items, 0)
    kept, tokens = renumber(_move(cells, weighed, whole.items, len(items)))
    items = np.concatenate([items, tokens])
    lexicon = Lexicon(cells, cells.view(np.float64), symbols, items, whole.weights[kept])
    # Each record stands for a value of one field that has every operand.
    own_values = np.arange(1, len(records) + 1, dtype=np.uint32)[:, None]
    operands = program.readings.operands.copy()
    operands[:, FIELD], operands[:, STEP] = 0, len(operands)
    operands[:, START] = np.arange(len(operands))
    readings = Readings(own_values, operands, codes.ravel())
    return program._replace(readings=readings, present=program.present[records], lexicon=lexicon)


def _move(cells: Ints, own: Ints, source: NDArray[Any], start: int) -> NDArray[Any]:
    """What these cells point to in `source`, end to end. They then point there, from `start`."""
    starts, lengths = cells[own, 1] >> START_BIT, cells[own, 1] & MAX_LENGTH
    cells[own, 1] += (start + np.cumsum(lengths) - lengths - starts) << START_BIT
    return runs_of(source, starts, lengths)


def renumber(codes: Ints) -> tuple[Ints, Ints]:
    """The codes that occur, in rising order, and the place of each among them. -1 stays -1."""
    places = np.zeros(codes.max(initial=0) + 2, np.int32)
    places[codes] = 1
    used = np.flatnonzero(places[:-1]).astype(np.int32)
    places[used], places[-1] = np.arange(len(used)), -1
    return used, places[codes]


def renumber_each(lists: Sequence[Ints]) -> tuple[Ints, list[Ints]]:
    """As `renumber`, for several lists in one numbering."""
    used, places = renumber(np.concatenate(lists))
    return used, np.split(places, np.cumsum([len(each) for each in lists[:-1]]))


def runs_of(source: NDArray[Any], starts: Ints, lengths: Ints) -> NDArray[Any]:
    out = np.empty(lengths.sum(), source.dtype)
    _copy_runs(source, starts, lengths, out)
    return out


@kernel
def _copy_runs(source: NDArray[Any], starts: Ints, lengths: Ints, out: NDArray[Any]) -> None:
    at = 0
    for run in range(len(starts)):
        for i in range(starts[run], starts[run] + lengths[run]):
            out[at] = source[i]
            at += 1
