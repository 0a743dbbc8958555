"""From verdicts to learned terms and a grouping. Every fit starts from the unsupervised model."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cutline.arrays import Floats, Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.learning.basis import Basis
from cutline.engine.learning.caution import safe_share
from cutline.engine.learning.grouping import TRUST, TRUST_SPREAD, fit_grouping, overruled_bits
from cutline.engine.learning.pool import Pool
from cutline.engine.learning.posterior import Posterior, fit_posterior
from cutline.engine.model.learned import Learned
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.engine.scoring.rivals import contests

NEAR = 150_000
"""The most pairs around the judged ones that a fit regroups."""
FEWEST = 20
"""Fewer verdicts may all be one reviewer's misunderstanding, so only a part is taken."""
RIVAL_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Lesson:
    """What some verdicts teach."""

    learned: Learned
    cohesion: float
    posterior: Posterior
    wrong: Floats
    """For each verdict, the chance that it is a slip."""
    whole: "Lesson | None" = None
    """The lesson without caution. Questions test it, so that more of it can be taken next time."""
    share: float = 1.0
    """How much of the whole lesson this is."""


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
    weights = near.weights(learned)
    wrong = posterior.wrong(
        features, weights[rows] + TRUST * _overruled(near, weights, rows), is_match
    )
    share, shift, cohesion = 1.0, 0.0, pool.model.grouping.cohesion
    bold = cohesion
    if len(verdicts) and not spec.has_rivals:
        bold, shift = fit_grouping(near, weights, posterior, verdicts)
        share, cohesion = safe_share(near, weights + shift, bold, posterior, verdicts)

    def taken(share: float) -> Learned:
        terms = basis.learned(share * mean)
        return terms.model_copy(
            update={"verdicts": len(verdicts), "shift": terms.shift + share * shift}
        )

    share *= min(len(verdicts) / FEWEST, 1) ** 2
    whole = Lesson(taken(1.0), bold, posterior, wrong)
    return Lesson(taken(share), cohesion, posterior, wrong, whole, share)


def features_of(pool: Pool, basis: Basis, weights: Floats, rows: Ints) -> Floats:
    """How the weights of some pairs follow the coefficients.

    A pair with rivals gains by as much as its features exceed those of the rivals that would
    take its records if it did not.
    """
    features = basis.features(pool.parts.take(rows))
    if not pool.model.spec.has_rivals or not len(rows):
        return features
    chance = probability(weights.clip(-40, 40))
    seats = np.array(contests(pool.records, Pairs(*pool.sides, weights), pool.model))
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
    """The fit allows for grouping, or it would lift light pairs outside entities too."""
    if pool.model.spec.has_rivals:
        return np.zeros(len(rows))
    together = pool.entities(weights).together(*(side[rows] for side in pool.sides))
    return overruled_bits(weights[rows], together)
