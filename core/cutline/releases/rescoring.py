"""Checking a stored run against its records and model, by scoring them again."""

import numpy as np

from cutline.engine.scoring.pairs import Pairs, pair_keys
from cutline.progress import Progress
from cutline.runs.run import Run

TOLERANCE = 1e-6
"""Bits. Logarithms differ in their last digits between processors and libraries."""


def scores_alike(run: Run, progress: Progress) -> bool:
    """Whether scoring afresh keeps the same pairs, with the same weights."""
    progress("Preparing values", 0)
    stored, fresh = run.pairs, run.scorer_for(run.records).score(progress).pairs
    floor = run.model.spec.floor
    return _found_in(stored, fresh, floor) and _found_in(fresh, stored, floor)


def _found_in(pairs: Pairs, others: Pairs, floor: float) -> bool:
    """Rounding may put a pair on either side of the floor, so those beside it need no twin."""
    pairs = pairs.take(np.flatnonzero(pairs.weight >= floor + TOLERANCE))
    keys, twins = (pair_keys(side.left, side.right) for side in (pairs, others))
    _, mine, theirs = np.intersect1d(keys, twins, return_indices=True)
    gaps = np.abs(pairs.weight[mine] - others.weight[theirs])
    return len(mine) == len(pairs) and bool((gaps <= TOLERANCE).all())
