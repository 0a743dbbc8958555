"""How often each level occurs among all pairs of records, found without listing the pairs.

Exact agreement is Σ c(c − 1) over the value counts. Fuzzy levels come from the self-join of the
distinct values, each standing for its records. Only a field with too many values is sampled, and
then its common values are always in the sample. Sources are pooled.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.compare.comparer import Comparer
from cutline.records.fields import Key
from cutline.spec.levels import Comparison, Condition

JOIN_SIDE = 4_000
"""A self-join compares at most the square of this many values."""
SAMPLE_SIDE = 2_000
MAX_ADJUSTED = 100_000
"""Past this many distinct values, too little is known of each to adjust fuzzy levels by it."""


@dataclass(frozen=True, eq=False)
class LevelCounts:
    """One comparison over all pairs in which it is not missing."""

    pairs: Floats
    """The number of pairs at each gamma."""
    unseen: Floats
    """The number that sampling could have missed at each gamma."""
    resolution: float
    """How many pairs one observed pair stands for: 1 when nothing was sampled."""
    near: Floats | None = None
    """`near[value, gamma]` is the number of records at that level from the value."""


class Census:
    """The level counts of each comparison, taken when first asked for."""

    def __init__(self, comparer: Comparer, seed: int = 0) -> None:
        self.comparer, self._seed = comparer, seed
        self._taken: dict[Comparison, LevelCounts] = {}

    def of(self, c: int) -> LevelCounts:
        comparison = self.comparer.comparisons[c]
        if comparison not in self._taken:
            self._taken[comparison] = self._take(c)
        return self._taken[comparison]

    def narrowed(self, comparisons: Sequence[Comparison]) -> "Census":
        """The census of the same comparisons with some levels left out."""
        census = Census(self.comparer.narrowed(comparisons), self._seed)
        census._taken = self._taken
        return census

    def _take(self, c: int) -> LevelCounts:
        comparison, rng = self.comparer.comparisons[c], np.random.default_rng(self._seed)
        present = self.comparer.program.present[:, c]
        masks, sizes = np.arange(256), np.bincount(present, minlength=256).astype(float)
        total = (sizes @ ((masks[:, None] & masks) > 0) @ sizes - sizes[1:].sum()) / 2
        depth, own = len(comparison.levels), own_levels(comparison)
        pairs: Floats = np.zeros(depth)
        resolution, near = 1.0, None
        if own < depth - 1:
            pairs, resolution = self._join_records(c, np.flatnonzero(present), rng)
        if own:
            joined, resolution, near = self._join_values(c, depth - own, rng)
            pairs[depth - own :] = joined[depth - own :]
        pairs[0] = max(total - pairs[1:].sum(), 0.0)
        unseen = np.full(depth, (resolution - 1) / 2)
        if own and is_plain_exact(comparison.levels[0]):
            unseen[-1] = 0.0
        return LevelCounts(pairs, unseen, resolution, near)

    def _join_records(
        self, c: int, records: Ints, rng: np.random.Generator
    ) -> tuple[Floats, float]:
        size = min(len(records), SAMPLE_SIDE)
        lefts, others = (np.sort(rng.choice(records, size, replace=False)) for _ in range(2))
        scale = (len(records) / max(size, 1)) ** 2
        return self.comparer.tally(c, lefts, others, np.full(size, scale / 2)).sum(axis=0), scale

    def _join_values(
        self, c: int, weakest: int, rng: np.random.Generator
    ) -> tuple[Floats, float, Floats | None]:
        comparison = self.comparer.comparisons[c]
        column = self.comparer.values.column(Key(field=comparison.subject))
        counts = column.counts
        holder = np.zeros(len(counts) + 1, np.int32)
        holder[column.codes] = np.arange(len(column.codes), dtype=np.int32)
        holder = holder[:-1]

        repeated = np.flatnonzero(counts > 1)
        own_gamma = np.full(len(repeated), len(comparison.levels) - 1)
        if not is_plain_exact(comparison.levels[0]):
            own_gamma = self.comparer.gammas(holder[repeated], holder[repeated])[:, c].clip(0)
        twins = counts[repeated] - 1.0
        pairs = np.bincount(own_gamma, counts[repeated] * twins / 2, len(comparison.levels)) * 1.0
        if weakest == len(comparison.levels) - 1 and is_plain_exact(comparison.levels[0]):
            return pairs, 1.0, None

        each = comparison.frequency == "full" and len(counts) <= MAX_ADJUSTED
        lefts, left_weights, left_step = _sample(counts, len(counts) if each else JOIN_SIDE, rng)
        others, weights, step = _sample(counts, JOIN_SIDE**2 // max(len(lefts), 1), rng)
        certain, drawn = (
            self.comparer.tally(c, holder[lefts], holder[others[part]], weights[part], weakest)
            for part in (counts[others] >= step, counts[others] < step)
        )
        pairs += left_weights @ (certain + drawn) / 2
        if not each:
            return pairs, left_step * step, None
        # What the sample found of each value's rarer neighbours is drawn towards their mean.
        mean = counts @ drawn / counts.sum()
        certain += (drawn + step / 2) * mean / (mean + step / 2)
        certain[repeated, own_gamma] += twins
        return pairs, step, certain


def is_plain_exact(level: Condition) -> bool:
    return level.metric == "exact" and not level.steps and not level.other


def own_levels(comparison: Comparison) -> int:
    """How many of the strongest levels depend on nothing but the comparison's own field."""
    subject = comparison.subject
    alone = ((Key(field=subject),), ())
    if comparison.needs and not any(group in alone for group in comparison.needs):
        return 0
    for count, level in enumerate(comparison.levels):
        fields = {key.field for test in level.tests() for key in test.keys(subject)}
        if fields != {subject}:
            return count
    raise AssertionError("the last level has no tests")


def _sample(counts: Ints, size: int, rng: np.random.Generator) -> tuple[Ints, Floats, float]:
    """Priority sampling: `size` values, the records that each stands for, and the least such."""
    if len(counts) <= size:
        return np.arange(len(counts)), counts.astype(float), 1.0
    priority = counts / (1.0 - rng.random(len(counts)))
    step = float(np.partition(priority, -size - 1)[-size - 1])
    chosen = np.flatnonzero(priority > step)
    return chosen, np.maximum(counts[chosen], step), step
