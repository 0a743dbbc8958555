"""Thresholds that meet an aim. Each aim is a small class with a `suggest` method."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from cutline.errors import InputError, Refused
from cutline.quality.figures import Figures
from cutline.quality.tuning import Metric, choose
from cutline.thresholds import Thresholds


@dataclass(frozen=True)
class Suggestion:
    thresholds: Thresholds
    reason: str


class Aim(Protocol):
    def suggest(self, figures: Figures) -> Suggestion:
        """Raises `Refused` when no threshold meets the aim on this evidence."""


def _check_share(name: str, share: float) -> None:
    if not 0 < share < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {share:g}.")


def _remedy(figures: Figures) -> str:
    return "Ask for less, or " + (
        "review a further wave of the sample."
        if figures.basis == "sample"
        else "improve the model."
    )


@dataclass(frozen=True)
class Best:
    """The highest F1 or MCC."""

    metric: Metric = "f1"

    def suggest(self, figures: Figures) -> Suggestion:
        curve = figures.curve
        threshold = choose(curve.thresholds, curve.counts, self.metric, None).threshold
        return Suggestion(Thresholds.of(threshold), f"the best {self.metric.upper()}")


@dataclass(frozen=True)
class PrecisionAtLeast:
    """The most links whose precision reaches a target at its lower limit."""

    target: float

    def suggest(self, figures: Figures) -> Suggestion:
        _check_share("The precision", self.target)
        curve = figures.curve
        low = np.nan_to_num(curve.rates.precision.low)
        peak = int(low.argmax())
        if low[peak] < self.target:
            raise Refused(
                f"No threshold is shown to give a precision of {self.target:.1%}: "
                f"the most is {low[peak]:.1%}. {_remedy(figures)}"
            )
        # Stopping at the first failure on the way down keeps a lucky stretch from being picked.
        failures = np.flatnonzero(low[:peak] < self.target)
        threshold = float(curve.thresholds[failures.max(initial=-1) + 1])
        limit = " at its lower limit" if figures.basis == "sample" else ""
        return Suggestion(
            Thresholds.of(threshold), f"precision of at least {self.target:.1%}{limit}"
        )


@dataclass(frozen=True)
class CostRatio:
    """The least of `ratio` × false links + missed links."""

    ratio: float

    def suggest(self, figures: Figures) -> Suggestion:
        if not 0 < self.ratio < np.inf:
            raise InputError(f"The cost ratio must be above 0, not {self.ratio:g}.")
        counts = figures.curve.counts
        threshold = float(figures.grid[np.argmin(self.ratio * counts.fp + counts.fn)])
        reason = f"the least cost when a false link costs {self.ratio:g} missed links"
        return Suggestion(Thresholds.of(threshold), reason)


@dataclass(frozen=True)
class ErrorBounds:
    """Fellegi and Sunter's rule: the narrowest band that keeps both errors within bounds.

    Among kept pairs, at most the share `false_links` (μ) of the non-matches is accepted, and at
    most the share `missed` (λ) of the matches is rejected. A sample must show both at its limits.
    """

    false_links: float
    missed: float

    def suggest(self, figures: Figures) -> Suggestion:
        _check_share("The bound on false links", self.false_links)
        _check_share("The bound on missed matches", self.missed)
        curve = figures.curve
        wrong = curve.above.pairs - curve.above.low
        safe = wrong <= self.false_links * (wrong + curve.counts.tn)
        if not safe[-1]:
            raise Refused(f"No threshold is shown to accept so few non-matches. {_remedy(figures)}")
        accept = float(curve.thresholds[np.flatnonzero(~safe).max(initial=-1) + 1])
        losing = np.flatnonzero(curve.rates.recall.low < 1 - self.missed)
        reject = float(curve.thresholds[max(losing.min(initial=len(safe)) - 1, 0)])
        reason = (
            f"at most {100 * self.false_links:g}% of kept non-matches accepted "
            f"and {100 * self.missed:g}% of kept matches rejected"
        )
        return Suggestion(Thresholds.of(accept, min(reject, accept)), reason)


@dataclass(frozen=True)
class ReviewBudget:
    """The band that fits in some hours of review and leaves the highest F1."""

    hours: float
    seconds_per_pair: float

    def suggest(self, figures: Figures) -> Suggestion:
        if not 0 <= self.hours < np.inf:
            raise InputError(f"The hours of review must be 0 or more, not {self.hours:g}.")
        curve, counts = figures.curve, figures.curve.counts
        pairs = self.hours * 3600 / self.seconds_per_pair
        reject = np.searchsorted(-curve.accepted, -(curve.accepted + pairs))
        found = 2 * counts.tp[reject]
        best = int(np.argmax(found / np.maximum(found + counts.fp + counts.fn[reject], 1)))
        return Suggestion(
            Thresholds.of(*curve.thresholds[[best, reject[best]]].tolist()),
            f"the best F1 after {self.hours:g} h of review",
        )
