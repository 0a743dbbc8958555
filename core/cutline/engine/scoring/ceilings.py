"""The most that each comparison can add to a weight, given a bound on its level."""

from typing import NamedTuple

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.compare.probes import Probes
from cutline.engine.scoring.weigh import Weigher


class Ceilings(NamedTuple):
    """Single precision, so that they stay in the cache."""

    bits: Floats
    """By comparison and gamma: the level's weight, and the most that corrections add with it."""
    reach: Floats
    """The most for a pair with each bound, with a row for each value of the left record."""
    rows: Ints
    """By comparison: the column of `Rarity.codes` that picks the row, or -1; and the row of code
    0, which is a missing value."""


def find_ceilings(weigher: Weigher, probes: Probes) -> Ceilings:
    bits = weigher.tables.bits + _correction_room(weigher)
    slots, codes = weigher.rarity.slots, weigher.rarity.codes
    rows, parts = np.zeros((len(bits), 2), np.int64), [np.zeros((0, bits.shape[1]), np.float32)]
    for c in range(len(weigher.names)):
        mine = weigher.gains(c)
        # Where nearly every code is unique, a row for each would bound no better than one for all.
        by_value = bool(mine) and len(mine[max(mine)]) < max(len(codes) / 4, 1000)
        column = slots[c, max(mine), 0] if by_value else -1
        part = np.empty((len(mine[max(mine)]) + 1 if by_value else 1, bits.shape[1]), np.float32)
        part[:] = bits[c]
        for gamma, gains in mine.items():
            most = gains.max(initial=0)
            if slots[c, gamma, 0] == column:
                part[1:, gamma] += (gains + most) / 2 if slots[c, gamma, 2] else gains
                part[0, gamma] += most
            else:
                part[:, gamma] += most
        best, sure = part[:, 0].copy(), probes.sure_of(c)
        for gamma in range(1, part.shape[1]):
            np.maximum(best, part[:, gamma], out=best)
            if gamma not in sure:
                part[:, gamma] = best
        rows[c] = column, sum(map(len, parts))
        parts.append(part)
    return Ceilings(bits.astype(np.float32), np.concatenate(parts), rows)


def _correction_room(weigher: Weigher) -> Floats:
    """Shares for each level, such that the two of any cell cover what its correction can add."""
    tables, room = weigher.tables, np.zeros_like(weigher.tables.bits)
    for (first, second), cells in zip(tables.corrected, tables.corrections, strict=True):
        lowest = np.zeros(len(cells))
        for each in weigher.adjustments:
            if each.comparison == weigher.names[second]:
                lowest[each.gamma] = each.bits.min(initial=0)
        most = cells[..., 0] - cells[..., 1] * lowest
        # Most candidates disagree on the first, and agree wholly or not at all on the second. Those
        # cells are fitted closely, and the second's other levels take up what is left.
        usual = most[:, [0, len(weigher.model.levels[weigher.names[second]]) - 1]]
        own = (usual - usual[0].clip(0)).max(axis=1).clip(0)
        room[first] += own
        room[second] += (most - own[:, None]).max(axis=0).clip(0)
    return room
