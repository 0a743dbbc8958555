"""How often each level occurs among all pairs of records, found without listing the pairs.

Exact agreement is Σ c(c − 1) over the value counts. Fuzzy levels come from the self-join of the
distinct values, each standing for its records. Only a field with too many values is sampled, and
then its common values are always in the sample.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.blocking.blocks import all_pairs
from cutline.engine.compare.comparer import Comparer
from cutline.records.codes import count_codes
from cutline.records.fields import Key
from cutline.spec.levels import Comparison, Condition

JOIN_SIDE = 4_000
"""A self-join compares at most the square of this many values. Where there are more records than
this, and they are sampled by lot, a third as many serve."""
SAMPLE_SIDE = 2_000
MAX_ADJUSTED = 100_000
"""Past this many distinct values, too little is known of each to adjust fuzzy levels by it."""
MAX_SIDES = 8
"""With more sources than this, nearly all pairs are between sources, so they are pooled."""


@dataclass(frozen=True, eq=False)
class LevelCounts:
    """One comparison over all pairs in which it is not missing."""

    pairs: Floats
    """The number of pairs at each gamma, with the sources pooled."""
    compared: Floats
    """The same, of the pairs that could be matches."""
    unseen: Floats
    """The number that sampling could have missed at each gamma."""
    resolution: float
    """How many pairs one observed pair stands for: 1 when nothing was sampled."""
    near: Floats | None = None
    """`near[value, gamma]` is the number of records at that level from the value."""


class Census:
    """The level counts of each comparison, taken when first asked for.

    Pairs are tallied by side: `sides[a, b, gamma]` has those from a record of side a to one of b.
    """

    def __init__(self, comparer: Comparer, seed: int = 0, within_sources: bool = True) -> None:
        self.comparer, self._seed = comparer, seed
        self._taken: dict[int, LevelCounts] = {}
        records = comparer.values.records
        self._sides = (
            1 if within_sources or len(records.sources) > MAX_SIDES else len(records.sources)
        )
        is_large = comparer.values.copies is not None and len(records) > JOIN_SIDE
        self._joined = JOIN_SIDE // (3 if is_large else 1)
        self._between = all_pairs(records, within_sources) / max(all_pairs(records, True), 1)

    def of(self, c: int) -> LevelCounts:
        if c not in self._taken:
            self._taken[c] = self._take(c)
        return self._taken[c]

    def _take(self, c: int) -> LevelCounts:
        comparison, rng = self.comparer.comparisons[c], np.random.default_rng(self._seed)
        present = self.comparer.program.present[:, c].astype(np.int16)
        present[self.comparer.values.spare] = 0
        masks, sizes = np.arange(256), self._by_side(present, 256)
        total = sizes.T @ ((masks[:, None] & masks) > 0) @ sizes - np.diag(sizes[1:].sum(axis=0))
        depth, own = len(comparison.levels), own_levels(comparison)
        if own and self._has_many_values(comparison):
            own = 1
        sides: Floats = np.zeros((self._sides, self._sides, depth))
        resolution, near = np.ones(depth), None
        if own < depth - 1:
            sides, resolution[:] = self._join_records(c, self._in_order(present > 0), rng)
        if own:
            joined, step, near = self._join_values(c, depth - own, rng)
            resolution[depth - own if own < depth - 1 else 0 :] = step
            sides[..., depth - own :] = joined[..., depth - own :]
        sides[..., 0] = (total - sides[..., 1:].sum(axis=2)).clip(0)
        pairs = sides.sum(axis=(0, 1)) / 2
        across = sides[np.triu_indices(self._sides, 1)].sum(axis=0)
        unseen = (resolution - 1) / 2 * self._between
        if own and is_plain_exact(comparison.levels[0]):
            unseen[-1] = 0.0
        compared = across if self._sides > 1 else pairs * self._between
        return LevelCounts(pairs, compared, unseen, float(resolution.max()), near)

    def _has_many_values(self, comparison: Comparison) -> bool:
        """Whether a sample of the records would tell as much as one of the values, for less."""
        values = self.comparer.values
        if values.lots is None or not is_plain_exact(comparison.levels[0]):
            return False
        return len(values.column(Key(field=comparison.subject)).text) > MAX_ADJUSTED

    def _side_of(self, records: Ints) -> Ints:
        return self.comparer.values.records.source_of(records) % self._sides

    def _by_side(self, codes: Ints, size: int) -> Floats:
        """The number of records with each code, on each side. Spare copies must have none."""
        parts = np.split(codes, self.comparer.values.records.starts[1 : self._sides])
        return np.stack([count_codes(part, size) for part in parts], 1, dtype=np.float64)

    def _in_order(self, wanted: np.ndarray) -> Ints:
        lots = self.comparer.values.lots
        return np.flatnonzero(wanted) if lots is None else lots.order[wanted[lots.order]]

    def _holders(self, codes: Ints, size: int) -> tuple[Ints, Ints]:
        """The last record with each value, and the values in order. Both go by lot, if any."""
        lots, last = self.comparer.values.lots, np.zeros(size + 1, np.int32)
        last[codes if lots is None else codes.take(lots.order)] = np.arange(len(codes), dtype="i4")
        last = last[:-1]
        return (last, np.arange(size)) if lots is None else (lots.order[last], np.argsort(last))

    def _join_records(
        self, c: int, records: Ints, rng: np.random.Generator
    ) -> tuple[Floats, float]:
        size = min(len(records), SAMPLE_SIDE, self._joined)
        lefts, others = (np.sort(rng.choice(records, size, replace=False)) for _ in range(2))
        ours, theirs = (np.eye(self._sides)[self._side_of(each)] for each in (lefts, others))
        scale = (len(records) / max(size, 1)) ** 2
        found = self.comparer.tally(c, lefts, others, theirs * scale)
        return np.einsum("la,lgb->abg", ours, found), scale

    def _join_values(
        self, c: int, weakest: int, rng: np.random.Generator
    ) -> tuple[Floats, float, Floats | None]:
        comparison, values = self.comparer.comparisons[c], self.comparer.values
        column, depth = values.column(Key(field=comparison.subject)), len(comparison.levels)
        codes = values.counted(column.codes)
        held = self._by_side(codes, len(column.text))
        counts, sides = held.sum(axis=1), np.zeros((self._sides, self._sides, depth))
        repeated = np.flatnonzero(counts > 1)
        if weakest == depth - 1 and is_plain_exact(comparison.levels[0]):
            sides[..., -1] = _equal_pairs(held[repeated])
            return sides, 1.0, None

        holder, order = self._holders(codes, len(counts))
        own_gamma = np.full(len(repeated), depth - 1)
        if not is_plain_exact(comparison.levels[0]):
            own_gamma = self.comparer.gammas(holder[repeated], holder[repeated])[:, c].clip(0)
        for gamma in np.unique(own_gamma):
            sides[..., gamma] = _equal_pairs(held[repeated[own_gamma == gamma]])

        adjusted = comparison.frequency == "full" and len(counts) <= MAX_ADJUSTED
        side = self._joined
        size = len(counts) if adjusted else side
        lefts, left_scales, left_step = _sample(counts, order, size, rng)
        others, scales, step = _sample(counts, order, side**2 // max(len(lefts), 1), rng)
        weights = held[others] * scales[:, None]
        certain, drawn = (
            self.comparer.tally(c, holder[lefts], holder[others[part]], weights[part], weakest)
            for part in (counts[others] >= step, counts[others] < step)
        )
        sides += np.einsum("la,lgb->abg", held[lefts] * left_scales[:, None], certain + drawn)
        if not adjusted:
            return sides, left_step * step, None
        # What the sample found of each value's rarer neighbours is drawn towards their mean.
        near, drawn = certain.sum(axis=2), drawn.sum(axis=2)
        mean = counts @ drawn / max(counts.sum(), 1)
        near += (drawn + step / 2) * mean / (mean + step / 2)
        near[repeated, own_gamma] += counts[repeated] - 1
        return sides, step, near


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


def _equal_pairs(held: Floats) -> Floats:
    """Pairs of records with one value, from each side to each."""
    return np.asarray(np.einsum("va,vb->ab", held, held) - np.diag(held.sum(axis=0)))


def _sample(
    counts: Floats, order: Ints, size: int, rng: np.random.Generator
) -> tuple[Ints, Floats, float]:
    """Priority sampling: `size` values, how many such each stands for, and the count that is sure.

    The values draw their chances in `order`.
    """
    if len(counts) <= size:
        return np.arange(len(counts)), np.ones(len(counts)), 1.0
    priority = np.empty(len(counts))
    priority[order] = counts[order] / (1.0 - rng.random(len(counts)))
    step = float(np.partition(priority, -size - 1)[-size - 1])
    chosen = np.flatnonzero(priority > step)
    return chosen, np.maximum(step / counts[chosen], 1.0), step
