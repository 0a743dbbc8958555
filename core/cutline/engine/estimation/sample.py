"""A weighted sample that stands for all pairs, and is densest where matches could be.

Random pairs hardly ever agree twice, so more are drawn among those that agree on each field. The
pairs that the model finds plausible are not drawn but sifted from the candidates, and all are in.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.blocking.blocks import all_pairs, find_blocks
from cutline.engine.compare.comparer import Comparer
from cutline.engine.estimation.tallies import DistinctGammas
from cutline.engine.scoring.index import PairIndex
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.weigh import Weigher
from cutline.records.fields import Key
from cutline.records.lots import Lots
from cutline.records.records import Records
from cutline.spec.spec import Spec
from cutline.threads import in_order

DRAWN = 12_000
"""Pairs drawn at random, and for each field."""
COMMON = 0.1
"""A field on which this share of all pairs agree needs none of its own."""
POOL = 200_000
"""They are drawn among so many records, or a tenth of all if that is more."""


@dataclass(frozen=True, eq=False)
class TrainingPairs:
    """A pair's `weight` is the number of pairs that it stands for. The sifted ones come first."""

    pairs: Pairs
    rates: dict[str | None, float]
    """The chance of being drawn for agreeing on each comparison's field, and (None) at random."""
    records: int
    total: int
    """The records and the pairs that it stands for, spare copies aside."""
    lots: Lots
    sifted: int = 0
    _weighers: list[Weigher] = field(default_factory=list, init=False)

    @classmethod
    def draw(cls, comparer: Comparer, spec: Spec) -> "TrainingPairs":
        values, records = comparer.values, comparer.values.records
        lots = values.lots
        assert lots is not None
        strata: dict[str | None, Ints] = {None: np.zeros(len(records), np.int32)}
        for c in spec.comparisons:
            if c.subject in c.fields:
                strata[c.name] = values.column(Key(field=c.subject)).codes
        counted = len(records) - len(values.spare)
        pool = lots.sample(max(POOL, counted // 10), seed=spec.seed)
        part = records.blank(np.sort(pool))
        work = in_order(lambda c: _draw(part, spec, c[pool]), strata.values(), comparer.threads)
        found = dict(zip(strata, work, strict=True))
        common = COMMON * found[None][1]
        drawn = {name: each for name, each in found.items() if name is None or each[1] < common}
        left, right = np.sort(pool[np.hstack([sides for sides, _ in drawn.values()])], axis=0)
        pooled = (len(pool) / max(counted, 1)) ** 2
        rates = {name: pooled * DRAWN / max(size, DRAWN) for name, (_, size) in drawn.items()}
        chance: Floats = np.zeros(len(left))
        for name, rate in rates.items():
            codes = strata[name]
            chance += rate * ((codes[left] == codes[right]) & (codes[left] >= 0))
        pairs = Pairs(left, right, 1 / chance, comparer.by_name(comparer.gammas(left, right)))
        total = all_pairs(records, spec.within_sources, values.spare)
        return cls(pairs, rates, counted, total, lots)

    @cached_property
    def patterns(self) -> DistinctGammas:
        return DistinctGammas(self.pairs.gammas)

    def weigher_like(self, weigher: Weigher) -> Weigher:
        """As `Weigher.for_rows`, which is done again only when the adjustments change."""
        if not self._weighers or self._weighers[0].adjustments is not weigher.adjustments:
            pairs = self.pairs
            self._weighers[:] = [weigher.for_rows(pairs.left, pairs.right, pairs.gammas)]
        return self._weighers[0].with_model(weigher.model)

    def with_sifted(self, sifted: Pairs) -> "TrainingPairs":
        """These pairs each stand for themselves, and the drawn ones for the rest."""
        sifted = sifted.take(self.lots.pair_order(sifted.left, sifted.right))
        rest = np.flatnonzero(PairIndex(sifted).rows_of(self.pairs.left, self.pairs.right) < 0)
        pairs = Pairs.join([replace(sifted, weight=np.ones(len(sifted))), self.pairs.take(rest)])
        return replace(self, pairs=pairs, sifted=len(sifted))

    def pick(self, weights: Floats, most: int, seed: int) -> tuple[Ints, Ints]:
        """As many pairs as the weights add up to, or `most`, drawn in proportion to them."""
        marks = np.cumsum(weights)
        size = min(int(weights.sum()), most)
        rows = np.searchsorted(marks, np.random.default_rng(seed).random(size) * marks[-1:])
        return self.pairs.left[rows], self.pairs.right[rows]


def _draw(records: Records, spec: Spec, codes: Ints) -> tuple[Ints, int]:
    """The two places of some of the pairs with equal codes, and the number of them all."""
    # Each block is named by its last record, so that the lots put the blocks in order too.
    last = np.zeros(int(codes.max(initial=0)) + 2, np.int32)
    last[codes] = np.arange(len(codes), dtype=np.int32)
    last[-1] = -1
    codes = last[codes]
    blocks = find_blocks(records, codes, codes, spec.within_sources)
    sides = np.array(blocks.sample(DRAWN, np.random.default_rng(spec.seed)))
    return sides, blocks.size
