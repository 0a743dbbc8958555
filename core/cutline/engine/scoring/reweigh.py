"""New weights for kept pairs after a change to m, u or the prior, with nothing compared again."""

from dataclasses import replace

import numpy as np

from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import Weigher


def reweigh(scorer: Scorer, pairs: Pairs) -> Pairs:
    """The pairs that still reach the floor under the scorer's model, sorted."""
    weight = scorer.weigher.weights(pairs.left, pairs.right, pairs.gammas)
    return scorer.finish(replace(pairs, weight=weight, terms={}))


def most_lift(before: Weigher, after: Weigher) -> float:
    """The most that the change can add to any pair's own weight.

    Pairs that were not kept can reach no higher than this above the floor.
    """
    old, new = before.tables, after.tables
    used = np.isfinite(old.bits)
    change = np.zeros(used.shape)
    change[used] = new.bits[used] - old.bits[used]
    for theirs, ours in zip(before.adjustments, after.adjustments, strict=True):
        level = after.names.index(ours.comparison), ours.gamma
        change[level] += (ours.bits - theirs.bits).max(initial=0)
    # Against look-alikes only the prior and m count.
    alike_change = old.alike - new.alike
    gain = max(each.max(axis=1).clip(0).sum() for each in (change, *alike_change))
    return max(float(gain) + new.base - old.base, 0.0)
