"""With one partner at most, a record's other candidates are evidence, and so is having none.

Each pair's odds are divided by 1 + the odds of the other candidates of each of its records, and
those are found the same way: belief propagation for a matching (Williams and Lau, 2014). A pair
without rivals gains, because records that have no partner at all are rare.
"""

from dataclasses import replace

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.jit import kernel
from cutline.records.records import Records

ROUNDS = 30


def rival_bits(records: Records, pairs: Pairs, model: Model, rounds: int = ROUNDS) -> Floats:
    """What the other pairs add to each pair's weight."""
    left, right = contests(records, pairs, model)
    bits = pairs.weight - model.even_odds + model.unrivalled_bits
    odds, free = np.exp2(bits.clip(-200, 200)), np.ones((len(pairs), 2))
    sums = np.zeros((len(records) * len(records.sources) + 1, 2))
    two_sided = len(records.sources) == 2 and not model.spec.within_sources
    _propagate(left, right, odds, free, sums, rounds, two_sided)
    return np.asarray(model.unrivalled_bits + np.log2(free).sum(axis=1))


def with_rivals(records: Records, pairs: Pairs, model: Model) -> Pairs:
    if not model.spec.has_rivals:
        return pairs
    bits = rival_bits(records, pairs, model)
    return Pairs(pairs.left, pairs.right, pairs.weight + bits, pairs.gammas, {"rivals": bits})


class Rivalry:
    """What a run's kept pairs add to the weight of a pair that it did not keep."""

    def __init__(self, records: Records, kept: Pairs, model: Model) -> None:
        self._records, self._model = records, model
        ends, size = (
            np.concatenate(contests(records, kept, model)),
            len(records) * len(records.sources) + 1,
        )
        bits = np.tile(kept.weight - model.even_odds, 2)
        own = bits - np.tile(kept.terms.get("rivals", 0.0 * kept.weight), 2) + model.unrivalled_bits
        taken, odds = (
            np.bincount(ends % size, each, size)
            for each in (probability(bits), np.exp2(own.clip(-200, 200)))
        )
        # Rounding loses a tiny chance of being free, which is never under that against its odds.
        self._free = np.log2(np.maximum(1 - taken, 1 / (1 + odds)))
        self._free[-1] = 0.0

    def added_to(self, pairs: Pairs) -> Pairs:
        left, right = contests(self._records, pairs, self._model)
        bits = self._model.unrivalled_bits + self._free[left] + self._free[right]
        return replace(pairs, weight=pairs.weight + bits, terms=pairs.terms | {"rivals": bits})


def contests(records: Records, pairs: Pairs, model: Model) -> tuple[Ints, Ints]:
    """For each side, a number for its record's choice of partner, or -1 if it may have many.

    A record has one partner in each single source, so it chooses separately in each.
    """
    singles = model.spec.cardinality.singles(records)

    def contest(own: Ints, other: Ints) -> Ints:
        source = records.source_of(other)
        return np.where(singles[source], own.astype(np.int64) * len(singles) + source, -1)

    return contest(pairs.left, pairs.right), contest(pairs.right, pairs.left)


@kernel
def _propagate(
    left: Ints, right: Ints, odds: Floats, free: Floats, sums: Floats, rounds: int, two_sided: bool
) -> None:
    """`free[p, side]` is the chance that the record on that side is not taken by another pair.

    A side that may have any number of partners is -1, and is always free. In a `two_sided` job
    no record is on both sides.
    """
    for step in range(2 * rounds):
        side = step & 1
        ends = right if side else left
        # The largest offer is kept apart from the rest, so that taking it out loses no precision.
        sums[:] = 0.0
        for other_side in range(side if two_sided else 0, side + 1 if two_sided else 2):
            nodes = right if other_side else left
            for p in range(len(odds)):
                offer, largest = odds[p] * free[p, 1 - other_side], sums[nodes[p], 0]
                sums[nodes[p], 0] = max(offer, largest)
                sums[nodes[p], 1] += min(offer, largest)
        for p in range(len(odds)):
            if ends[p] >= 0:
                offer = odds[p] * free[p, 1 - side]
                free[p, side] = 1 / (1 + sums[ends[p], 1] + (sums[ends[p], 0] - offer))
