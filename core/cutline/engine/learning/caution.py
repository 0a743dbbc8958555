"""How much of a lesson to take.

A slight change of weights can merge or split large entities that no reviewer has seen. So the
entities are formed, unaided, for several shares of the lesson, and the share is taken whose gain in
F1 over the unsupervised entities is greatest after allowing for bad luck. The verdicts that fall
among the changed pairs say how good such changes are.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.learning.grouping import TRUST, overruled_bits
from cutline.engine.learning.pool import Pool
from cutline.engine.learning.posterior import Posterior
from cutline.engine.scoring.pairs import pair_keys, probability

SHARES = (1.0, 0.6, 0.3)
UNSEEN = (1.3, 5.0)
"""The fewest and most bits in favour of a change, once the unsupervised
model is refuted. Between them, the learned weights of its pairs decide."""
GUESS = 4.0
"""Those bits count as so many verdicts, beside the verdicts on the changed pairs."""
FLATTERING = 0.5
"""What each of those verdicts counts for, since the lesson was fitted to them."""
LUCK = 2.25
"""Standard deviations, up to `FEW` verdicts. With more, caution gives way to them."""
FEW = 65
TRUSTED = 150
"""From so many verdicts, the whole lesson is taken."""


def safe_share(
    pool: Pool, weights: Floats, cohesion: float, posterior: Posterior, verdicts: Verdicts
) -> tuple[float, float]:
    """The share of the way from the unsupervised weights to these, and the cohesion for it."""
    if len(verdicts) >= TRUSTED:
        return 1.0, cohesion
    before, usual = pool.weights(None), pool.model.grouping.cohesion
    old, f1 = pool.entities(before, usual), posterior.expected_f1(weights)
    bits = weights + TRUST * overruled_bits(weights, old.together(*pool.sides))
    bits /= max(posterior.temperature, 1.5)
    judge = _Judge(pool, verdicts, old, bits, posterior.conviction, f1 / 2)
    gains = {
        (share, each): judge.gain(pool.entities(before + share * (weights - before), each))
        for share in SHARES
        for each in dict.fromkeys((cohesion, usual))
    } | {(0.0, usual): 0.0}
    # Within a pair or two of the best, the weights may as well be what the verdicts say.
    return next(option for option, gain in gains.items() if gain >= max(gains.values()) - 1)


@dataclass(frozen=True, eq=False)
class _Judge:
    pool: Pool
    verdicts: Verdicts
    old: Entities
    bits: Floats
    conviction: float
    worthwhile: float
    """A link raises F1 when its chance of being a match is over this."""

    def gain(self, new: Entities) -> float:
        joins, partings = self._effect(self.old, new, 1), self._effect(new, self.old, -1)
        return (
            joins[0]
            + partings[0]
            - LUCK * min(FEW / len(self.verdicts), 1) * float(np.sqrt(joins[1] + partings[1]))
        )

    def _effect(self, apart: Entities, whole: Entities, sign: int) -> tuple[float, float]:
        """The mean and variance of making (1) or breaking (-1) the links that only `whole` has."""

        def between(left: Ints, right: Ints) -> Ints:
            return pair_keys(apart.labels[left], apart.labels[right])

        changed = whole.together(*self.pool.sides) & ~apart.together(*self.pool.sides)
        (left, right), given = (side[changed] for side in self.pool.sides), self.verdicts
        cells, first, cell, sizes = np.unique(between(left, right), True, True, True)
        chance = (np.bincount(cell, probability(self.bits[changed])) / sizes).clip(1e-9, 1 - 1e-9)
        unseen = np.clip(sign * np.log2(chance / (1 - chance)), *UNSEEN)
        judged = between(given.left, given.right)
        known = np.isin(judged, cells)
        shown = given.is_match[known & whole.together(given.left, given.right)]
        count = GUESS + FLATTERING * len(shown)
        guess = probability(sign * self.conviction * unseen)
        match = (GUESS * guess + FLATTERING * shown.sum()) / count
        # A verdict parts two groups whatever the lesson says.
        sizes[np.isin(cells, judged[~given.is_match])] = 0
        deviations = sizes * np.sqrt(match * (1 - match))
        # The changes within one entity stand or fall together, and all rest on the same guess.
        spreads = np.bincount(whole.labels[left[first]], deviations)
        variance = spreads @ spreads + deviations.sum() ** 2 / (count + 1)
        return float(sign * sizes @ (match - self.worthwhile)), float(variance)
