"""What verdicts say about grouping: how alike two groups must be, and where links begin."""

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.learning.pool import Pool
from cutline.engine.learning.posterior import Posterior

COHESIONS = (0.05, 0.15, 0.3, 0.5)
SHIFTS = (-1.0, -0.5, 0.5, 1.0)
"""In units of the temperature."""
HOTTEST = 1.5
"""Grouping takes weights at face value, so a flatter fit must not lean further than this."""
CONVINCING = 1.5
"""Standard deviations by which another grouping must fit more verdicts than it upsets."""
MARGIN = 2.0
TRUST, TRUST_SPREAD = 0.7, 0.2
"""The share of the way to its entities' side that a pair is taken to go, and how unsure that is."""


def overruled_bits(weights: Floats, together: Bools) -> Floats:
    """The bits that pairs lack to be clearly on the side on which grouping puts them.

    A light pair inside an entity is usually a match, for reasons that its own values do not show.
    """
    sign = np.where(together, 1, -1)
    return np.asarray(sign * np.maximum(MARGIN - sign * weights, 0))


def fit_grouping(
    pool: Pool, weights: Floats, posterior: Posterior, verdicts: Verdicts
) -> tuple[float, float]:
    """The cohesion and the further shift whose entities, formed unaided, best fit the verdicts.

    A link raises F1 if its chance is over half of F1 (Lipton and others, 2014). So the shift starts
    from that chance, and a missed match counts for that much more than a false link.
    """
    spec, worthwhile = pool.model.spec, posterior.expected_f1(weights) / 2
    lean = float(min(posterior.temperature, HOTTEST) * np.log2((1 - worthwhile) / worthwhile))
    cohesion = pool.model.grouping.cohesion
    if spec.clustering != "average":
        return cohesion, lean
    worth = np.where(verdicts.is_match, 1 - worthwhile, -worthwhile)

    def linked(cohesion: float, shift: float) -> Ints:
        entities = pool.entities(weights + shift, cohesion)
        return entities.together(verdicts.left, verdicts.right).astype(int)

    def best(held: tuple[float, float], others: list[tuple[float, float]]) -> tuple[float, float]:
        before, gains = linked(*held), {held: 0.0}
        for other in others:
            effects = worth * (linked(*other) - before)
            gains[other] = effects.sum() - CONVINCING * np.linalg.norm(effects)
        return max(gains, key=gains.__getitem__)

    cohesion, _ = best((cohesion, lean), [(each, lean) for each in COHESIONS if each != cohesion])
    return best((cohesion, lean), [(cohesion, lean + posterior.temperature * s) for s in SHIFTS])
