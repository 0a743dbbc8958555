"""The quality of any threshold of one run, on one body of evidence."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.errors import InputError
from cutline.quality.assessment import UNDEFINED, Assessment, Basis, Estimate
from cutline.quality.evidence import BothWays, MatchCounter, TruthEvidence
from cutline.quality.partners import Partners
from cutline.quality.rates import Counts, Rates, rates
from cutline.quality.tally import Tally, band
from cutline.thresholds import Thresholds

_MOST_POINTS = 800
_STEPS = (0.1, 0.2, 0.5, 1.0, 2.0, 5.0)
_FARTHEST = 1100.0
"""No probability that a float can hold lies beyond this many bits."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Counts and rates at rising thresholds."""

    basis: Basis
    thresholds: Floats
    accepted: Ints
    above: Tally
    below: Tally
    rates: Rates

    @property
    def counts(self) -> Counts:
        above, below = self.above, self.below
        return Counts(
            above.matches, above.pairs - above.matches, below.matches, below.pairs - below.matches
        )


@dataclass(frozen=True, eq=False)
class Figures:
    """A snapshot that answers at once, without reading the ledger, on any thread."""

    weight: Floats
    """Of every kept pair, rising."""
    evidence: MatchCounter
    lost: Tally
    """The matches that blocking or the floor left out."""
    lost_is_known: bool = False
    """True when the truth counted them. Otherwise they are the model's guess."""
    partners: Partners | None = None
    """What a clerical search has found, which measures overall recall."""

    @property
    def basis(self) -> Basis:
        return self.evidence.basis

    def row_of(self, threshold: float) -> int:
        """How many kept pairs weigh less than `threshold`."""
        if not np.isfinite(threshold):
            raise InputError(f"A threshold must be a finite number of bits, not {threshold}.")
        return int(np.searchsorted(self.weight, threshold))

    def roundest(self, threshold: float) -> float:
        """The threshold with the fewest decimals that accepts the same pairs."""
        row = self.row_of(threshold)
        for digits in range(1, 7):
            rounded: float = round(float(np.floor(threshold * 10**digits)) / 10**digits, digits)
            if self.row_of(rounded) == row:
                return rounded
        return threshold

    def assess(self, threshold: float, non_match_weight: float = 1.0) -> Assessment:
        """The pairs that weigh `threshold` or more, before any review."""
        row = self.row_of(threshold)

        def rates_on(evidence: MatchCounter) -> Rates:
            below, above = self._cut(evidence, row)
            return rates(above, below, self.lost, non_match_weight)

        return self._searched(self._assessed(rates_on, len(self.weight) - row), row)

    def after_review(self, thresholds: Thresholds) -> Assessment:
        """The expected result once every pair between the thresholds is decided rightly."""
        first, last = self.row_of(thresholds.reject), self.row_of(thresholds.accept)

        def rates_on(evidence: MatchCounter) -> Rates:
            rejected, reviewed, accepted = self._cut(evidence, first, last)
            return rates(accepted, rejected, self.lost, reviewed=reviewed)

        confirmed = round(self._cut(self.evidence, first, last)[1].matches[0])
        return self._searched(self._assessed(rates_on, len(self.weight) - last + confirmed), first)

    def assess_rows(self, mask: Bools, threshold: float) -> Assessment:
        """A threshold within a subgroup of the kept pairs, which has no overall recall."""
        above = self.weight >= threshold

        def rates_on(evidence: MatchCounter) -> Rates:
            return rates(evidence.within(mask & above), evidence.within(mask & ~above), self.lost)

        found = self._assessed(rates_on, int((mask & above).sum()))
        return found.model_copy(update={"recall_overall": UNDEFINED})

    def match_share(self, mask: Bools) -> Estimate:
        """The share of matches in any set of kept pairs, such as the links that a change adds."""
        tally = self.evidence.within(mask)
        return band(lambda matches: matches / tally.pairs, [tally], []).at(
            0, self.basis == "sample"
        )

    @cached_property
    def grid(self) -> Floats:
        """Round thresholds that span the weights, few enough to draw quickly."""
        ends = self.weight[[0, -1]] if len(self.weight) else np.zeros(2)
        low, high = np.clip(ends, -_FARTHEST, _FARTHEST)
        step = next(step for step in _STEPS if (high - low) / step <= _MOST_POINTS)
        return np.round(np.arange(np.floor(low / step), np.floor(high / step) + 1) * step, 1) + 0.0

    @cached_property
    def curve(self) -> Curve:
        return self.curve_at(self.grid)

    def curve_at(self, thresholds: Floats) -> Curve:
        rows = np.searchsorted(self.weight, thresholds)
        above = self.evidence.between(rows, np.full_like(rows, len(self.weight)))
        below = self.evidence.between(np.zeros_like(rows), rows)
        accepted = len(self.weight) - rows
        return Curve(self.basis, thresholds, accepted, above, below, rates(above, below, self.lost))

    @property
    def both_ways(self) -> MatchCounter | None:
        """The limits, if the evidence is a truth with gaps."""
        known = self.evidence
        return BothWays(known) if isinstance(known, TruthEvidence) and not known.complete else None

    def assessment(self, found: Rates, accepted: int, limits: Rates | None = None) -> Assessment:
        """The document for rates that have one entry. Their intervals may come from `limits`."""
        shown = {}
        for name, rate in vars(found).items():
            if name == "recall_overall":
                shown[name] = rate.at(0, self.lost_is_known)
            elif limits is None:
                shown[name] = rate.at(0, self.basis == "sample")
            else:
                shown[name] = rate.at(0, False).within(getattr(limits, name).at(0, True))
        return Assessment(basis=self.basis, accepted=accepted, labels=self.evidence.labels, **shown)

    def _assessed(self, rates_on: Callable[[MatchCounter], Rates], accepted: int) -> Assessment:
        limits = None if self.both_ways is None else rates_on(self.both_ways)
        return self.assessment(rates_on(self.evidence), accepted, limits)

    def _searched(self, found: Assessment, row: int) -> Assessment:
        """With the overall recall that a search measured for the kept pairs from `row` up."""
        if self.partners is None or self.lost_is_known:
            return found
        overall = self.partners.recall(self.partners.rows >= row)
        return found.with_overall(overall)

    def _cut(self, evidence: MatchCounter, *rows: int) -> list[Tally]:
        edges = np.array([0, *rows, len(self.weight)])
        parts = evidence.between(edges[:-1], edges[1:])
        return [parts.take(slice(part, part + 1)) for part in range(len(rows) + 1)]
