"""New weights for kept pairs after a change to m, u or the prior, with nothing compared again."""

from dataclasses import replace

import numpy as np

from cutline.scoring.pairs import Pairs
from cutline.scoring.scorer import Scorer
from cutline.scoring.weigh import Weigher, base_bits, level_bits


def reweigh(scorer: Scorer, pairs: Pairs) -> Pairs:
    """The pairs that still reach the floor under the scorer's model, sorted."""
    weight = scorer.weigher.weights(pairs.left, pairs.right, pairs.gammas)
    return scorer.finish(replace(pairs, weight=weight, terms={}))


def most_lift(before: Weigher, after: Weigher) -> float:
    """The most that the change can add to any pair's own weight.

    Pairs that were not kept can reach no higher than this above the floor.
    """
    old, new = before.model, after.model
    shifts = {
        (ours.comparison, ours.gamma): float((ours.bits[:-1] - theirs.bits[:-1]).max())
        for theirs, ours in zip(before.adjustments, after.adjustments, strict=True)
    }
    plain = alike = base_bits(new) - base_bits(old)
    for name, fits in new.levels.items():
        change = level_bits(new, name) - level_bits(old, name)
        shift = np.array([shifts.get((name, gamma), 0.0) for gamma in range(len(change))])
        plain += float((change + shift.clip(0)).max())
        ratios = [
            fit.m.value / was.m.value for fit, was in zip(fits, old.levels[name], strict=True)
        ]
        alike += float(np.log2(max(1.0, *ratios)))
    return max(plain, alike if new.lookalikes else 0.0, 0.0)
