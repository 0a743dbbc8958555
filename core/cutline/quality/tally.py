"""How many matches some sets of pairs hold, and the interval of a rate made from such counts.

A rate that rises with some counts and falls with others is first taken to its worst case over
what nobody knows. The distances that each count's own limit moves it are then combined (the method
of variance estimates recovery), so a skewed count gives a skewed interval.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.quality.assessment import Estimate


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

    def take(self, entries: slice) -> "Tally":
        return Tally(
            self.pairs[entries],
            self.matches[entries],
            self.least[entries],
            self.most[entries],
            self.low[entries],
            self.high[entries],
        )


@dataclass(frozen=True, eq=False)
class Band:
    """A rate with its limits, at one or more thresholds. NaN is undefined."""

    estimate: Floats
    low: Floats
    high: Floats

    def at(self, entry: int, interval: bool) -> Estimate:
        if np.isnan(self.estimate[entry]):
            return Estimate(estimate=0.0, defined=False)
        return Estimate(
            estimate=float(self.estimate[entry]),
            low=float(self.low[entry]) if interval else None,
            high=float(self.high[entry]) if interval else None,
        )


_POWER = 1.25
_NEARLY = 0.95


def combined(distances: Sequence[Floats]) -> Floats:
    """The margin of a sum of independent errors, from their own margins.

    Squares would be right for normal errors, but let a skewed count hide the errors of the others.
    """
    return np.asarray((np.abs(distances) ** _POWER).sum(axis=0) ** (1 / _POWER))


def band(
    rate: Callable[..., Floats], gains: Sequence[Tally], losses: Sequence[Tally], floor: float = 0
) -> Band:
    """`rate` takes the matches of `gains`, which raise it, and then those of `losses`."""

    def limit(worst: list[Floats], limits: list[Floats], side: int, end: float) -> Floats:
        base = rate(*worst)
        moved = [rate(*worst[:i], count, *worst[i + 1 :]) for i, count in enumerate(limits)]
        spread = combined([value - base for value in moved])
        # The point where every count is at its limit is the farthest that can be needed. Counts
        # are whole, so that very point is often the truth: never stop just short of it.
        corner = np.abs(rate(*limits) - base)
        reached = np.isnan(spread) | (spread > _NEARLY * corner)
        value = base + side * np.where(reached, corner, spread)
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
