"""With one partner at most, a record's other candidates are evidence, and so is having none.

Each pair's odds are divided by 1 + the odds of the other candidates of each of its records, and
those are found the same way: belief propagation for a matching (Williams and Lau, 2014). A pair
without rivals gains, because records that have no partner at all are rare.
"""

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.jit import kernel
from cutline.records.records import Records

ROUNDS = 30


def rival_bits(records: Records, pairs: Pairs, model: Model) -> Floats:
    """What the other pairs add to each pair's weight."""
    # A record has one partner in each single source, so it competes separately in each.
    singles = model.spec.cardinality.singles(records)
    left, right = (
        np.where(singles[source], own.astype(np.int64) * len(singles) + source, -1)
        for own, source in (
            (pairs.left, records.source_of(pairs.right)),
            (pairs.right, records.source_of(pairs.left)),
        )
    )
    bits = pairs.weight - model.even_odds + model.unrivalled_bits
    odds, free = np.exp2(bits.clip(-200, 200)), np.ones((len(pairs), 2))
    _propagate(left, right, odds, free, np.zeros((len(records) * len(singles) + 1, 2)))
    return np.asarray(model.unrivalled_bits + np.log2(free).sum(axis=1))


def with_rivals(records: Records, pairs: Pairs, model: Model) -> Pairs:
    if not model.spec.has_rivals:
        return pairs
    bits = rival_bits(records, pairs, model)
    return Pairs(pairs.left, pairs.right, pairs.weight + bits, pairs.gammas, {"rivals": bits})


@kernel
def _propagate(left: Ints, right: Ints, odds: Floats, free: Floats, sums: Floats) -> None:
    """`free[p, side]` is the chance that the record on that side is not taken by another pair.

    A side that may have any number of partners is -1, and is always free.
    """
    for step in range(2 * ROUNDS):
        side = step & 1
        ends = right if side else left
        # The largest offer is kept apart from the rest, so that taking it out loses no precision.
        sums[:] = 0.0
        for other_side in range(2):
            nodes = right if other_side else left
            for p in range(len(odds)):
                offer, largest = odds[p] * free[p, 1 - other_side], sums[nodes[p], 0]
                sums[nodes[p], 0] = max(offer, largest)
                sums[nodes[p], 1] += min(offer, largest)
        for p in range(len(odds)):
            if ends[p] >= 0:
                offer = odds[p] * free[p, 1 - side]
                free[p, side] = 1 / (1 + sums[ends[p], 1] + (sums[ends[p], 0] - offer))
