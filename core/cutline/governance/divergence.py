"""How far two samples differ, in bits, and how much of that sampling alone explains.

Records of one entity are alike, so they are no independent draws. Every allowance for noise
therefore treats the entity, here called a unit, as what was sampled.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints

FALSE_ALARMS = 1e-5
"""The chance that sampling noise exceeds its allowance, for one measure of one field."""
SIGMAS = 4.5
"""The same chance, in standard errors."""
SHUFFLES = 200
MARGIN = 1.25
"""Households and missed duplicates make units alike, which dealing them apart overlooks."""
HOUSEMATES = 8
COMMONEST = 32
FEWEST_HOLDERS, LEAST_SHARE = 4, 0.0025
"""A value that fewer units hold may be one household's, which is all in one sample or the other."""
LOTS = 1000
"""Many units are dealt in random lots, which is as fair and much quicker."""


@dataclass(frozen=True)
class Observations:
    """Observations: the unit that each belongs to, and its category, counted from 0."""

    units: Ints
    categories: Ints


@dataclass(frozen=True)
class Gap:
    bits: float
    noise: float


def jensen_shannon(first: Floats, second: Floats) -> Floats:
    """H((p + q) / 2) − (H(p) + H(q)) / 2 for counts along the last axis: from 0 to 1 bit."""
    p, q = (c / np.maximum(c.sum(-1, keepdims=True), 1e-12) for c in (first, second))

    def entropy(shares: Floats) -> Floats:
        return np.asarray(-(shares * np.log2(np.maximum(shares, 1e-300))).sum(-1))

    return np.maximum(entropy((p + q) / 2) - (entropy(p) + entropy(q)) / 2, 0.0)


def category_gap(old: Observations, new: Observations) -> Gap:
    """The Jensen-Shannon divergence of two samples.

    Its noise comes from dealing the units into two groups at random. The far tail of those
    divergences is read from a gamma distribution with their mean and variance.
    """
    from scipy.special import gammainccinv

    if not (len(old.units) and len(new.units)):
        return Gap(0.0, 0.0)
    rng = np.random.default_rng(0)
    width = int(max(old.categories.max(), new.categories.max())) + 1
    lot = max(_fewer_units(old.units, new.units) // LOTS, 1)
    first, second = _counts(old, width, lot, rng), _counts(new, width, lot, rng)
    pooled = np.vstack([first, second])
    draws = rng.integers(1 << 16, size=(SHUFFLES, len(pooled)), dtype=np.uint16)
    in_first = draws < (1 << 16) * len(first) // len(pooled)
    dealt = in_first.astype(np.float64) @ pooled
    null = jensen_shannon(dealt, pooled.sum(0) - dealt)
    noise = float(null.max())
    if null.var() > 1e-24:
        scale = null.var() / null.mean()
        noise = max(noise, float(scale * gammainccinv(null.mean() / scale, FALSE_ALARMS)))
    return Gap(float(jensen_shannon(first.sum(0), second.sum(0))), MARGIN * noise)


def _counts(sample: Observations, width: int, lot: int, rng: np.random.Generator) -> Floats:
    """A row for each random lot of this many units, with its count in each category."""
    present = np.flatnonzero(np.bincount(sample.units))
    rows = np.zeros(present[-1] + 1, np.int64)
    rows[present] = rng.permutation(len(present)) // lot
    cells = rows[sample.units] * width + sample.categories
    counts = np.bincount(cells, minlength=(rows.max() + 1) * width)
    return counts.reshape(-1, width).astype(np.float64)


def _fewer_units(*samples: Ints) -> int:
    return min(int(np.count_nonzero(np.bincount(units))) for units in samples)


def chance_agreement(sample: Observations) -> tuple[float, float]:
    """The u of exact agreement, and its standard error.

    It is the share of pairs from different units that have the same category:
    (Σ c_v² − Σ c_uv²) / (n² − Σ n_u²).
    """
    units, values = sample.units.astype(np.int64), sample.categories
    _, cell, in_cell = np.unique(units << 32 | values, return_inverse=True, return_counts=True)
    agreeing = np.bincount(values)[values] - in_cell[cell]
    others = len(units) - np.bincount(units)[units]
    if not others.any():
        return 0.0, 1.0
    u = agreeing.sum() / others.sum()
    influence = 2 * np.bincount(units, agreeing - u * others) / others.sum()
    return float(u), float(np.sqrt(np.square(influence).sum()))


def u_gap(old: Observations, new: Observations, shares: tuple[float, float] = (1, 1)) -> Gap:
    """|log2(u_new / u_old)|: how many bits the weight of exact agreement is now out by.

    `shares` says how much of its file each sample is.
    """
    smaller, larger = sorted((len(old.units) / shares[0], len(new.units) / shares[1]))
    if smaller == 0:
        return Gap(0.0, 0.0)
    # Duplicates that were not found agree too, and add about 1/n to u; households add a few times
    # that. Below this floor, a difference shows only that the samples have different sizes.
    floor = (2 + HOUSEMATES * (1 - smaller / larger)) / smaller
    (first, first_error), (second, second_error) = chance_agreement(old), chance_agreement(new)
    error = np.hypot(first_error / (first + floor), second_error / (second + floor))
    bits = abs(np.log2((second + floor) / (first + floor)))
    return Gap(float(bits), float(SIGMAS * error / np.log(2)))


def category_count(old_units: Ints, new_units: Ints) -> int:
    """How many categories these samples can fill. Sparse ones would only add noise."""
    return int(np.clip(_fewer_units(old_units, new_units) // 60, 2, 32))


def coarsen(counts: Ints, size: int) -> Ints:
    """A category for each distinct value, given how many units hold each, in sorted order.

    The commonest values each have their own, unless they occur only a few times. The rest fall
    into `size` ranges of equal share, which shows a shift among rare values, such as birth dates.
    """
    common = np.argsort(-counts, kind="stable")[: min(4 * size, COMMONEST)]
    common = common[counts[common] >= max(FEWEST_HOLDERS, LEAST_SHARE * counts.sum())]
    rest = counts.copy()
    rest[common] = 0
    categories = (np.cumsum(rest) - rest) * size // (rest.sum() + 1)
    categories[common] = size + np.arange(len(common))
    return np.asarray(categories)
