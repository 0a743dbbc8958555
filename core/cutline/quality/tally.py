"""How many matches some sets of pairs hold, and the interval of a rate made from such counts.

A rate that rises with some counts and falls with others is first taken to its worst case over
what nobody knows. The distances that each count's own limit moves it are then combined (the method
of variance estimates recovery), so a skewed count gives a skewed interval.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.quality.assessment import UNDEFINED, Estimate


@dataclass(frozen=True, eq=False)
class Tally:
    """One entry for each set of pairs, with `low ≤ least ≤ matches ≤ most ≤ high`."""

    pairs: Floats
    matches: Floats
    least: Floats
    """The estimate if every unsure or unsampled pair is a non-match."""
    most: Floats
    low: Floats
    """The lower 95% limit of `least`."""
    high: Floats

    @classmethod
    def exact(cls, pairs: Floats, matches: Floats) -> "Tally":
        return cls(pairs, matches, matches, matches, matches, matches)

    @classmethod
    def bounded(cls, pairs: float, matches: float, unknown: float, share: float) -> "Tally":
        """So many known `matches`, and `unknown` pairs of which `share` are guessed to be."""
        counts = (pairs, matches + share * unknown, *(matches, matches + unknown) * 2)
        return cls(*np.array(counts, float)[:, None])

    def __add__(self, other: "Tally") -> "Tally":
        """Of two sets together, when at most one was estimated."""
        return Tally(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def __neg__(self) -> "Tally":
        return Tally(-self.pairs, -self.matches, -self.most, -self.least, -self.high, -self.low)

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.pairs, self.matches, self.least, self.most, self.low, self.high))

    def clipped(self, low: Floats | float, high: Floats | float) -> "Tally":
        """When the matches are known to lie between two counts."""
        pairs, *counts = self
        return Tally(pairs, *(np.clip(count, low, high) for count in counts))

    def take(self, entries: slice) -> "Tally":
        return Tally(*(counts[entries] for counts in self))


@dataclass(frozen=True, eq=False)
class Band:
    """A rate with its limits, at one or more thresholds. NaN is undefined."""

    estimate: Floats
    low: Floats
    high: Floats

    def at(self, entry: int, interval: bool) -> Estimate:
        if np.isnan(self.estimate[entry]):
            return UNDEFINED
        return Estimate(
            estimate=float(self.estimate[entry]),
            low=float(self.low[entry]) if interval else None,
            high=float(self.high[entry]) if interval else None,
        )


_POWER = 1.25


def combined(distances: Sequence[Floats] | Floats) -> Floats:
    """The margin of a sum of independent errors, from their own margins.

    Squares would be right for normal errors, but let a skewed count hide the errors of the others.
    """
    return np.asarray((np.abs(distances) ** _POWER).sum(axis=0) ** (1 / _POWER))


def _moves(
    rate: Callable[..., Floats], start: list[Floats], end: list[Floats], at: Floats
) -> Floats:
    """How far the rate moves from `at` when each count alone goes from `start` to `end`."""
    return np.abs([rate(*start[:i], count, *start[i + 1 :]) - at for i, count in enumerate(end)])


def band(
    rate: Callable[..., Floats], gains: Sequence[Tally], losses: Sequence[Tally], floor: float = 0
) -> Band:
    """`rate` takes the matches of `gains`, which raise it, and then those of `losses`."""

    def limit(worst: list[Floats], limits: list[Floats], side: int, end: float) -> Floats:
        base, corner = rate(*worst), rate(*limits)
        # A count may matter only once the others have moved, as a denominator does to a rate of 0.
        distances = np.fmax(_moves(rate, worst, limits, base), _moves(rate, limits, worst, corner))
        # Counts are whole, so the limit reaches half a pair further.
        pairs = np.abs(np.broadcast_arrays(*map(np.subtract, limits, worst)))
        half_pair = (distances / np.maximum(pairs, 1)).max(axis=0) / 2
        value = base + side * np.fmin(combined(distances) + half_pair, np.abs(corner - base))
        return np.where(np.isnan(value), end, np.minimum(np.maximum(value, floor), 1))

    with np.errstate(divide="ignore", invalid="ignore"):
        estimate = np.clip(rate(*(tally.matches for tally in (*gains, *losses))), floor, 1)
        low = limit(
            [tally.least for tally in gains] + [tally.most for tally in losses],
            [tally.low for tally in gains] + [tally.high for tally in losses],
            -1,
            floor,
        )
        high = limit(
            [tally.most for tally in gains] + [tally.least for tally in losses],
            [tally.high for tally in gains] + [tally.low for tally in losses],
            +1,
            1,
        )
    return Band(estimate, np.minimum(low, estimate), np.maximum(high, estimate))
