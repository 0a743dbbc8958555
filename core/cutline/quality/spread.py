"""How far a slip spreads in a result that obeys it.

One wrong match can join two entities, and so make a false link of every pair between them. One
wrong non-match can part as many true ones. The sample cannot see these errors, for they follow from
its own verdicts. But it knows how many of the verdicts that overruled the entities are expected to
be slips, and how many pairs hang on each.
"""

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.quality.estimator import TAIL
from cutline.quality.gamma import upper_limit
from cutline.quality.moves import together_only
from cutline.runs.run import Run


def spread(run: Run, joined: Entities, parted: Entities, keys: Ints, slips: Floats) -> float:
    """The upper limit of the further pairs that slips have moved between two sets of entities.

    `keys` are the pairs whose verdicts asked for the move, and `slips` of them are expected to err.
    """
    moved = keys[joined.together(*sides(keys)) & ~parted.together(*sides(keys))]
    if not len(moved) or not slips.any():
        return 0.0
    # A piece is some records that are together in both. It moves as one.
    both = joined.labels.astype(np.int64) << 32 | parted.labels
    piece = np.unique(both, return_inverse=True)[1]
    ends = np.concatenate(sides(together_only(run, joined, parted)[0]))
    hanging = np.bincount(piece[ends], minlength=len(piece))
    couples, verdicts = np.unique(pair_keys(*piece[np.stack(sides(moved))]), return_counts=True)
    pairs = np.maximum(hanging[np.stack(sides(couples))].min(axis=0) - verdicts, 0)
    chance = np.minimum(slips / len(keys), 1) ** verdicts
    mean, variance = chance @ pairs, (chance * (1 - chance)) @ pairs**2
    limit = upper_limit(np.array([mean]), np.array([variance]), np.zeros(1), TAIL)
    return float(min(limit[0].round(), pairs.sum()))
