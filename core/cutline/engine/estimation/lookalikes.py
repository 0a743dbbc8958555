"""Look-alikes: non-matches that share much, such as two people at one address.

They are a third class of pairs beside matches and unrelated pairs, with its own chance h of each
level. What tells the two apart is the spec's personal comparisons, such as a given name and a birth
date: most matches agree on each, and hardly any look-alikes do.
"""

import numpy as np

from cutline.arrays import Bools, Floats
from cutline.engine.blocking.blocks import all_pairs
from cutline.engine.estimation.expectation import Expected
from cutline.engine.estimation.parameters import PRIOR_PAIRS, ClassCounts, default_m
from cutline.engine.model.model import Lookalikes, Model
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import base_bits
from cutline.spec.levels import Comparison, Level
from cutline.spec.spec import Spec

NEIGHBOURS = 2
MOST_AGREEING = 0.05
"""Twins share a birth date, and a son may have his father's name."""
LEAST_SAME = 0.01
"""The least share of look-alikes at a personal comparison's strongest level."""
MATCHES_AGREEING = 0.7
MATCHES_SAME = 0.4
LEAST_ALIKE = 0.88
LEAST_FILLED = 0.25


def find_lookalikes(scorer: Scorer, sample: Pairs, expected: Expected) -> ClassCounts:
    """The non-matches whose other comparisons agree as only a few pairs for each record do.

    Only pairs with their personal fields filled in are counted, since any other may be a match.
    The scorer's model must have no look-alikes yet.
    """
    spec = scorer.model.spec
    personal = [c.name for c in spec.comparisons if c.personal]
    unmatched = 1 - expected.chance(sample.left, sample.right)
    counted, share = unmatched > 0, 1.0
    for name in personal:
        filled = sample.gammas[name] >= 0
        if (usually := sample.weight @ filled / max(sample.weight.sum(), 1)) >= LEAST_FILLED:
            counted, share = counted & filled, share * float(usually)
    apart = sample.take(np.flatnonzero(counted))
    hidden = {name: np.full(len(apart), -1) for name in personal}
    shared = scorer.weigher.weights(apart.left, apart.right, apart.gammas | hidden) - base_bits(
        scorer.model
    )
    rare = np.log2(
        all_pairs(scorer.records, spec.within_sources) / len(scorer.records) / NEIGHBOURS
    )
    return ClassCounts.of(
        spec,
        apart.gammas,
        apart.weight * unmatched[counted] / share * probability(2 * (shared - rare)),
    )


def fit_lookalikes(model: Model, found: ClassCounts, pairs: float) -> Lookalikes:
    """h from the pairs `found`, out of so many `pairs` in all."""
    levels = {}
    alone = sum(comparison.personal for comparison in model.spec.comparisons) == 1
    for comparison in model.spec.comparisons:
        fits, counts = model.levels[comparison.name], found.levels[comparison.name]
        m, u = np.array([(fit.m.value, fit.u.value) for fit in fits]).T
        if comparison.personal and len(fits) > 1:
            # With one personal comparison, nothing could show a namesake from a match.
            h = _personal(comparison, counts, u, LEAST_SAME if alone else MOST_AGREEING)
        else:
            h = _shared(counts, m, u)
        levels[comparison.name] = tuple(h.tolist())
    return Lookalikes(share=(found.pairs + 0.5) / (pairs + 1), count=found.pairs, levels=levels)


def _shared(counts: Floats, m: Floats, u: Floats) -> Floats:
    """Like matches until counts say otherwise, and at least as often mistyped."""
    counts = counts + PRIOR_PAIRS * m
    mistyped = (counts[-1] - u[-1] * counts.sum()) * m / m[-1]
    counts[1:] = np.maximum(counts, mistyped)[1:]
    return np.asarray(counts / counts.sum())


def _personal(comparison: Comparison, counts: Floats, u: Floats, most: float) -> Floats:
    """Agreeing by chance, and at `most` so much more often."""
    telling = _telling(comparison)
    counts = counts + PRIOR_PAIRS * np.where(telling, u + most * default_m(len(u)), 1) / 2
    h = counts / counts.sum()
    h = _with_share(h, telling, min(h[telling].sum(), most + u[telling].sum()))
    return _with_share(h, _strongest(comparison), max(h[-1], LEAST_SAME))


def keep_personal(spec: Spec, matches: ClassCounts) -> ClassCounts:
    """The matches' counts, with most agreeing on each personal comparison."""
    levels = dict(matches.levels)
    for comparison in (c for c in spec.comparisons if c.personal and len(c.levels) > 1):
        limits = (_strongest(comparison), MATCHES_SAME), (_telling(comparison), MATCHES_AGREEING)
        for part, least in limits:
            counts = levels[comparison.name]
            if counts[part].sum() < least * counts.sum():
                shape = counts + default_m(len(counts))
                levels[comparison.name] = _with_share(shape, part, least) * counts.sum()
    return ClassCounts(matches.pairs, levels)


def _strongest(comparison: Comparison) -> Bools:
    return np.array([level is comparison.levels[0] for level in reversed(comparison.levels)])


def _telling(comparison: Comparison) -> Bools:
    """The levels that speak for one person: not the last, nor any that a family name can reach."""

    def loose(level: Level) -> bool:
        partly = level.metric == "jaro_winkler" and (level.cut or 0) < LEAST_ALIKE
        return level.always or partly or level.metric in ("shared", "jaccard")

    return np.array([not loose(level) for level in reversed(comparison.levels)])


def _with_share(shares: Floats, part: Bools, share: float) -> Floats:
    """Rescaled to add up to 1, of which `part` has `share`."""
    scales = share / max(shares[part].sum(), 1e-300), (1 - share) / shares[~part].sum()
    return np.asarray(shares * np.where(part, *scales))
