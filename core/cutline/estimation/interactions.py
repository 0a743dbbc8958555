"""Two-way corrections for comparisons that are not independent.

For levels a and b of two comparisons, the correction is

    log2( m(a, b) / (m(a)·m(b)) ) − log2( u(a, b) / (u(a)·u(b)) ).

Non-matches rarely agree twice, so besides random pairs, u(a, b) is counted among pairs drawn to
agree on one of the two. Each ratio is drawn towards 1 when few pairs support it. Corrections that
estimation adds by itself form a forest (Chow and Liu, 1968), so no dependence counts twice.
"""

from itertools import combinations

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.blocking.blocks import rule_blocks
from cutline.blocking.rules import Rule
from cutline.entities.entities import Entities
from cutline.model.model import Correction
from cutline.records.fields import Key
from cutline.scoring.pairs import Pairs, probability
from cutline.scoring.scorer import Scorer

RANDOM = 40_000
AGREEING = 10_000
SUPPORT = 3.0
"""Pairs that independence is credited with in every cell."""
STRONG = 1.0
"""Estimation adds a correction that moves the weight of a typical match by this many bits."""


def find_corrections(
    scorer: Scorer, matches: Pairs, weights: Floats, entities: Entities
) -> tuple[Correction, ...]:
    spec = scorer.model.spec
    names = [comparison.name for comparison in spec.comparisons]
    if not (spec.interactions or spec.find_interactions) or weights.sum() < 20:
        return ()
    others = _NonMatches(scorer, entities)
    scale = min(1.0, 1 / weights.max())

    def table(first: str, second: str) -> tuple[Floats, float]:
        joint = _joint(scorer, matches, first, second, weights * scale)
        expected = np.outer(joint.sum(axis=1), joint.sum(axis=0)) / max(joint.sum(), 1.0)
        bits = np.log2((joint + SUPPORT) / (expected + SUPPORT)) - others.lift(first, second)
        return bits, float((joint * np.abs(bits)).sum() / (weights.sum() * scale))

    chosen = {pair: table(*pair)[0] for pair in spec.interactions}
    if spec.find_interactions:
        tree = {name: {name} for name in names}
        tables = {pair: table(*pair) for pair in combinations(names, 2)}
        strong = [pair for pair, (_, moved) in tables.items() if moved >= STRONG]
        for pair in [*chosen, *sorted(strong, key=lambda pair: -tables[pair][1])]:
            if pair[1] not in tree[pair[0]]:
                joined = tree[pair[0]] | tree[pair[1]]
                tree.update(dict.fromkeys(joined, joined))
                if pair not in chosen:
                    chosen[pair] = tables[pair][0]
    return tuple(
        Correction(first=first, second=second, bits=bits.round(6).tolist())
        for (first, second), bits in chosen.items()
    )


def _joint(
    scorer: Scorer, pairs: Pairs, first: str, second: str, weights: Floats | None = None
) -> Floats:
    """Pairs by the gammas of two comparisons, where neither is missing."""
    rows, columns = (len(scorer.model.levels[name]) + 1 for name in (first, second))
    cells = (pairs.gammas[first].astype(np.int32) + 1) * columns + pairs.gammas[second] + 1
    return np.bincount(cells, weights, rows * columns).reshape(rows, columns)[1:, 1:].astype(float)


class _NonMatches:
    """Samples of pairs from different entities."""

    def __init__(self, scorer: Scorer, entities: Entities) -> None:
        self._scorer, self._entities = scorer, entities
        self._rng = np.random.default_rng(scorer.model.spec.seed)
        self._random = self._draw(Rule(), RANDOM)
        self._agreeing = {
            c.name: self._draw(Rule(keys=(Key(field=c.subject),)), AGREEING)
            for c in scorer.model.spec.comparisons
            if c.subject in c.fields
        }

    def _draw(self, rule: Rule, size: int) -> Pairs:
        within = self._scorer.model.spec.within_sources
        left, right = rule_blocks(self._scorer.values, rule, within).sample(size, self._rng)
        apart: Ints = np.flatnonzero(~self._entities.together(left, right))
        pairs, weigher = self._scorer.score_pairs(left[apart], right[apart]), self._scorer.weigher
        alike = weigher.lookalike_bits(weigher.plain(pairs.left, pairs.right, pairs.gammas), pairs.gammas)
        return pairs.take(np.flatnonzero(self._rng.random(len(pairs)) >= probability(alike)))

    def lift(self, first: str, second: str) -> Floats:
        """log2 of how much commoner each two levels are together than independence would have it."""
        u_first, u_second = (
            np.array([fit.u.value for fit in self._scorer.model.levels[name]])
            for name in (first, second)
        )
        seen = _joint(self._scorer, self._random, first, second)
        expected = np.outer(u_first, u_second) * seen.sum()
        if first in self._agreeing:
            joint = _joint(self._scorer, self._agreeing[first], first, second)
            seen, expected = seen + joint, expected + np.outer(joint.sum(axis=1), u_second)
        if second in self._agreeing:
            joint = _joint(self._scorer, self._agreeing[second], first, second)
            seen, expected = seen + joint, expected + np.outer(u_first, joint.sum(axis=0))
        return np.asarray(np.log2((seen + SUPPORT) / (expected + SUPPORT)))
