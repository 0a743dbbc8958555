"""From verdicts to learned terms and a grouping. Every fit starts from the unsupervised model."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cutline.arrays import Floats, Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.learning.basis import Basis
from cutline.engine.learning.pool import Pool
from cutline.engine.learning.posterior import Posterior, fit_posterior
from cutline.engine.model.learned import Learned
from cutline.engine.scoring.pairs import probability

NEAR = 150_000
"""The most pairs around the judged ones that a fit regroups."""
RIVAL_ROUNDS = 3
MARGIN = 2.0
TRUST, TRUST_SPREAD = 0.7, 0.2
"""The share of the way to its entities' side that a pair is taken to go, and how unsure that is."""
COHESIONS = (0.05, 0.15, 0.3, 0.5)
SHIFTS = (-1.0, -0.5, 0.5, 1.0)
"""In units of the temperature."""
CONVINCING = 1.5
"""Standard deviations by which another grouping must settle more verdicts than it upsets."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """What some verdicts teach."""

    learned: Learned
    cohesion: float
    posterior: Posterior
    wrong: Floats
    """For each verdict, the chance that it is a slip."""


def learn(pool: Pool, basis: Basis, verdicts: Verdicts) -> Lesson:
    """Every judged pair must be in the pool."""
    spec, is_match = pool.model.spec, verdicts.is_match
    near = pool.around(pool.rows_of(verdicts), pool.parts.weight >= 1.5 * spec.floor, NEAR)
    rows, learned, mean = near.rows_of(verdicts), None, np.zeros(len(basis.least))
    # Rivals make a weight depend on other pairs' weights, so the fit is linearised and repeated.
    for step in range(RIVAL_ROUNDS if spec.has_rivals else 1):
        weights = near.weights(learned)
        features = features_of(near, basis, weights, rows)
        offset = weights[rows] - features @ mean
        overruled = _overruled(near, weights, rows)
        posterior = fit_posterior(
            np.column_stack([features, TRUST_SPREAD * overruled]),
            offset + TRUST * overruled,
            is_match,
            np.append(basis.least, -np.inf),
        ).without_last()
        mean = mean + (posterior.mean - mean) * (0.7 if step else 1.0)
        learned = basis.learned(mean)
    assert learned is not None
    weights = near.weights(learned)
    cohesion, shift = _grouping(near, weights, verdicts, posterior.temperature)
    kept = {"verdicts": len(verdicts), "shift": learned.shift + shift}
    kept["cohesion_before"] = pool.model.grouping.cohesion
    wrong = posterior.wrong(
        features, weights[rows] + TRUST * _overruled(near, weights, rows), is_match
    )
    return Lesson(learned.model_copy(update=kept), cohesion, posterior, wrong)


def features_of(pool: Pool, basis: Basis, weights: Floats, rows: Ints) -> Floats:
    """How the weights of some pairs follow the coefficients.

    A pair with rivals gains by as much as its features exceed those of the rivals that would
    take its records if it did not.
    """
    features = basis.features(pool.parts.take(rows))
    if not pool.model.spec.has_rivals or not len(rows):
        return features
    records, chance = pool.records, probability(weights.clip(-40, 40))
    singles = pool.model.spec.cardinality.singles(records)
    left, right = pool.sides
    # A record has one partner in each single source, so it competes separately in each.
    seats = np.array(
        [
            np.where(singles[source], own.astype(np.int64) * len(singles) + source, -1)
            for own, source in ((left, records.source_of(right)), (right, records.source_of(left)))
        ]
    )
    wanted = np.setdiff1d(seats[:, rows], [-1])
    side, pair = np.nonzero(np.isin(seats, wanted))
    others, column = np.unique(pair, return_inverse=True)
    holds = sparse.csr_array((np.ones(len(pair)), (column, wanted.searchsorted(seats[side, pair]))))
    meets = (holds[others.searchsorted(rows).clip(0, len(others) - 1)] @ holds.T).tocoo()
    ours, theirs = rows[meets.row], others[meets.col]
    share = (ours != theirs) * np.minimum(chance[theirs] / (1 - chance[ours]), 1.0)
    shares = sparse.csr_array((share, (meets.row, meets.col)), shape=meets.shape)
    excess = np.maximum(shares.sum(axis=1) / 2, 1.0)[:, None]
    return np.asarray(features - shares @ basis.features(pool.parts.take(others)) / excess)


def _overruled(pool: Pool, weights: Floats, rows: Ints) -> Floats:
    """The bits that some pairs lack to be clearly on the side on which grouping puts them.

    A light pair inside an entity is usually a match, for reasons that its own values do not show.
    The fit allows for that, or it would lift every such pair outside entities too.
    """
    if pool.model.spec.has_rivals:
        return np.zeros(len(rows))
    together = pool.entities(weights).together(*(side[rows] for side in pool.sides))
    sign = np.where(together, 1, -1)
    return np.asarray(sign * np.maximum(MARGIN - sign * weights[rows], 0))


def _grouping(
    pool: Pool, weights: Floats, verdicts: Verdicts, temperature: float
) -> tuple[float, float]:
    """The cohesion and the further shift whose entities, made unaided, best fit the verdicts."""
    spec, best = pool.model.spec, (pool.model.grouping.cohesion, 0.0)
    if spec.cardinality.limited or spec.clustering != "average" or not len(verdicts):
        return best

    def right(cohesion: float, shift: float) -> Ints:
        together = pool.entities(weights + shift, cohesion).together(verdicts.left, verdicts.right)
        return np.asarray(together == verdicts.is_match, int)

    held = right(*best)
    for stage in range(2):
        options = (
            [(best[0], temperature * s) for s in SHIFTS]
            if stage
            else [(cohesion, 0.0) for cohesion in COHESIONS if cohesion != best[0]]
        )
        tried = [right(*option) for option in options]
        gains = [(t - held).sum() - CONVINCING * np.sqrt((t != held).sum()) for t in tried]
        if max(gains) > 0:
            best, held = options[np.argmax(gains)], tried[np.argmax(gains)]
    return best
