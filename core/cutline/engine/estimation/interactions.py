"""Two-way corrections for comparisons that are not independent.

For levels a and b of two comparisons, the correction is

    log2( m(a, b) / (m(a)·m(b)) ) − log2( u(a, b) / (u(a)·u(b)) ).

Non-matches rarely agree twice, so besides random pairs, u(a, b) is counted among pairs drawn to
agree on one of the two. Each ratio is drawn towards 1 when few pairs support it. Corrections that
estimation adds by itself form a forest (Chow and Liu, 1968), so no dependence counts twice.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from cutline.arrays import Floats
from cutline.engine.entities.entities import Entities
from cutline.engine.estimation.agreeing import AgreeingPairs
from cutline.engine.estimation.expectation import Expected
from cutline.engine.model.model import Correction, Model
from cutline.engine.scoring.pairs import Pairs

SUPPORT = 3.0
"""Pairs that independence is credited with in every cell."""

FULL = 10.0
MISSED = 0.1
"""For each match in a cell, this many of its other pairs are put down to matches not yet found.
Without that, a missed match would count as dependence, and so cause more to be missed."""
MISSED_PERSONAL = 1.0
"""Non-matches seldom share a personal field and another, so that needs stronger proof."""
STRONG = 0.3
"""Estimation adds a correction that moves the weight of a typical match by this many bits."""


def find_corrections(
    model: Model, expected: Expected, agreeing: AgreeingPairs, asked: Sequence[tuple[str, str]]
) -> tuple[Correction, ...]:
    """The corrections `asked` for and, if the spec is to be refined, the strong ones."""
    matches = expected.matches
    if not (asked or model.spec.refine):
        return ()
    others = _NonMatches(model, agreeing, expected.entities)
    # A sampled pair that stands for several matches is still only one observation.
    weights = matches.weight / max(matches.weight.max(initial=0), 1.0)

    def correct(first: str, second: str) -> tuple[float, Correction]:
        joint = _joint(model, matches, first, second, weights)
        apart = np.outer(joint.sum(axis=1), joint.sum(axis=0)) / max(joint.sum(), 1.0)
        among_matches = np.log2((joint + SUPPORT) / (apart + SUPPORT))
        lift = others.lift(first, second)
        correction = Correction(
            first=first,
            second=second,
            bits=(among_matches - lift).round(6).tolist(),
            absorbed=(1 - np.exp2(-lift.clip(0))).round(6).tolist(),
        )
        # Without matches to go by, what counts is how far full agreement is overstated.
        typical = joint + FULL * np.outer(*(np.arange(n) == n - 1 for n in joint.shape))
        strength = (typical * (among_matches + lift)).sum() / typical.sum()
        return float(strength), correction

    chosen = [correct(*pair)[1] for pair in asked]
    if model.spec.refine:
        # The more telling comparison comes first, and explains the other.
        names = sorted(model.levels, key=lambda name: model.levels[name][-1].u.value)
        found = sorted((correct(*pair) for pair in combinations(names, 2)), key=lambda f: -f[0])
        trees = {name: {name} for name in names}
        for correction in chosen + [each for strength, each in found if strength >= STRONG]:
            if correction.second not in trees[correction.first]:
                joined = trees[correction.first] | trees[correction.second]
                trees.update(dict.fromkeys(joined, joined))
                chosen += [] if correction in chosen else [correction]
    return tuple(chosen)


def _joint(model: Model, pairs: Pairs, first: str, second: str, weights: Floats) -> Floats:
    """Pairs by the gammas of two comparisons, where neither is missing."""
    rows, columns = (len(model.levels[name]) + 1 for name in (first, second))
    cells = (pairs.gammas[first].astype(np.int32) + 1) * columns + pairs.gammas[second] + 1
    return np.bincount(cells, weights, rows * columns).reshape(rows, columns)[1:, 1:].astype(float)


class _NonMatches:
    """Samples of pairs from different entities."""

    def __init__(self, model: Model, agreeing: AgreeingPairs, entities: Entities) -> None:
        self._model = model
        self._agreeing = agreeing.on
        self._together = {
            name: entities.together(p.left, p.right) for name, p in agreeing.on.items()
        }
        self._personal = {c.name for c in model.spec.comparisons if c.personal}

    def _count(self, sample: str | None, first: str, second: str) -> Floats:
        missed = MISSED_PERSONAL if self._personal & {first, second} else MISSED
        weights = np.where(self._together[sample], -missed, 1.0)
        return _joint(self._model, self._agreeing[sample], first, second, weights).clip(0)

    def lift(self, first: str, second: str) -> Floats:
        """log2 of how much commoner each two levels are together than if they were independent."""
        u_first, u_second = (
            np.array([fit.u.value for fit in self._model.levels[name]]) for name in (first, second)
        )
        seen = self._count(None, first, second)
        expected = np.outer(u_first, u_second) * seen.sum()
        if first in self._agreeing:
            joint = self._count(first, first, second)
            seen, expected = seen + joint, expected + np.outer(joint.sum(axis=1), u_second)
        if second in self._agreeing:
            joint = self._count(second, first, second)
            seen, expected = seen + joint, expected + np.outer(u_first, joint.sum(axis=0))
        support = SUPPORT**2 / (SUPPORT + seen)
        lift = (seen + support) / (expected + support)
        # Few drawn pairs agree nearly, so near agreement is taken to behave like full agreement.
        usual = np.ones_like(lift)
        most = 1 / np.maximum.outer(u_first, u_second)
        usual[1:, 1:] = np.clip(lift[-1, -1], 1, most)[1:, 1:]
        usual[-1, -1] = 1
        return np.asarray(np.log2((seen + support) / (expected + support / usual)))
