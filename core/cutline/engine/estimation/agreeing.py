"""Pairs drawn to agree on a field, from which the rare habits of non-matches can be counted.

Random pairs hardly ever agree twice, and blocking keeps only the pairs that suit it. These samples
are independent of both the blocking rules and the model.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from cutline.engine.blocking.blocks import rule_blocks
from cutline.engine.compare.comparer import Comparer
from cutline.engine.scoring.pairs import Pairs
from cutline.records.fields import Key
from cutline.spec.blocking import BlockingRule
from cutline.spec.levels import Comparison
from cutline.spec.spec import Spec
from cutline.threads import in_order

DRAWN = 12_000


def regraded(pairs: Pairs, comparer: Comparer, before: Sequence[Comparison]) -> Pairs:
    """With the gammas of a comparer that has dropped some levels. Only their pairs are compared."""
    gammas, unplaced = dict(pairs.gammas), np.zeros(len(pairs), bool)
    for old, new in zip(before, comparer.comparisons, strict=True):
        kept = new.levels[::-1]
        moves = [kept.index(level) if level in kept else -2 for level in old.levels[::-1]]
        gammas[new.name] = np.array([*moves, -1], np.int8)[gammas[new.name]]
        unplaced |= gammas[new.name] == -2
    found = comparer.by_name(comparer.gammas(pairs.left[unplaced], pairs.right[unplaced]))
    for name, column in gammas.items():
        column[unplaced] = found[name]
    return replace(pairs, gammas=gammas)


class AgreeingPairs:
    """`on[name]` agree exactly on a comparison's field, and `on[None]` are random pairs.

    A pair's `weight` is the number of pairs that it stands for in its own sample.
    """

    def __init__(self, comparer: Comparer, spec: Spec) -> None:
        self._comparer, self._spec = comparer, spec
        self._keys = {
            c.name: Key(field=c.subject) for c in spec.comparisons if c.subject in c.fields
        }

    @cached_property
    def on(self) -> dict[str | None, Pairs]:
        names = [None, *self._keys]
        return dict(zip(names, in_order(self._draw, names, self._comparer.threads), strict=True))

    @cached_property
    def pooled(self) -> Pairs:
        """All the samples as one, weighted to stand for all pairs."""
        pairs = Pairs.join(list(self.on.values()))
        chance = np.zeros(len(pairs))
        for name, sample in self.on.items():
            rate = 1 / sample.weight[0] if len(sample) else 0.0
            if name is None:
                chance += rate
            else:
                codes = self._comparer.values.column(self._keys[name]).codes
                chance += rate * (
                    (codes[pairs.left] == codes[pairs.right]) & (codes[pairs.left] >= 0)
                )
        return Pairs(pairs.left, pairs.right, 1 / chance, pairs.gammas)

    def narrow(self, comparer: Comparer, before: Sequence[Comparison]) -> None:
        """Keep the samples for a comparer that has dropped some levels."""
        self.on = {name: regraded(pairs, comparer, before) for name, pairs in self.on.items()}
        self.pooled = replace(Pairs.join(list(self.on.values())), weight=self.pooled.weight)

    def _draw(self, name: str | None) -> Pairs:
        comparer, rule = (
            self._comparer,
            BlockingRule(keys=() if name is None else (self._keys[name],)),
        )
        blocks = rule_blocks(comparer.values, rule, self._spec.within_sources)
        left, right = blocks.sample(DRAWN, np.random.default_rng(self._spec.seed))
        weight = np.full(len(left), blocks.size / max(len(left), 1))
        return Pairs(left, right, weight, comparer.by_name(comparer.gammas(left, right)))
