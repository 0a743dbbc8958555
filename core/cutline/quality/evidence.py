"""What is known of the matches among a run's kept pairs."""

from typing import Protocol

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.quality.assessment import Basis
from cutline.quality.tally import Tally


class MatchCounter(Protocol):
    """Counts the matches in any set of kept pairs."""

    basis: Basis
    labels: int

    def between(self, starts: Ints, stops: Ints) -> Tally:
        """One entry for each range of rows."""

    def within(self, mask: Bools) -> Tally:
        """One entry, for the rows of `mask`."""


def running_total(values: Floats | Bools) -> Floats:
    """The sum of the values before each row, and then of them all."""
    totals = np.zeros(len(values) + 1)
    np.cumsum(values, dtype=np.float64, out=totals[1:])
    return totals


class ModelEvidence:
    """The model's own claim: each pair counts as its match probability."""

    basis: Basis = "model"
    labels = 0

    def __init__(self, probability: Floats) -> None:
        self._probability = probability
        self._matches = running_total(probability)

    def between(self, starts: Ints, stops: Ints) -> Tally:
        pairs = (stops - starts).astype(float)
        return Tally.exact(pairs, np.minimum(self._matches[stops] - self._matches[starts], pairs))

    def within(self, mask: Bools) -> Tally:
        matches = self._probability[mask].sum(dtype=np.float64)
        return Tally.exact(np.array([mask.sum()], float), np.array([matches]))


class TruthEvidence:
    """Known answers. A pair that has none is left out of every rate."""

    basis: Basis = "truth"

    def __init__(self, known: Bools, is_match: Bools) -> None:
        self.known = known
        self.is_match = is_match & known
        self.labels = int(known.sum())
        self._pairs = running_total(known)
        self._matches = running_total(self.is_match)

    @property
    def complete(self) -> bool:
        return self.labels == len(self.known)

    def between(self, starts: Ints, stops: Ints) -> Tally:
        return Tally.exact(
            self._pairs[stops] - self._pairs[starts], self._matches[stops] - self._matches[starts]
        )

    def within(self, mask: Bools) -> Tally:
        return Tally.exact(
            np.array([(mask & self.known).sum()], float),
            np.array([(mask & self.is_match).sum()], float),
        )


class BothWays:
    """The limits of a truth with gaps: a pair that it leaves out may be anything."""

    basis: Basis = "truth"

    def __init__(self, truth: TruthEvidence) -> None:
        self._truth = truth
        self.labels = truth.labels

    def between(self, starts: Ints, stops: Ints) -> Tally:
        return _widened(self._truth.between(starts, stops), (stops - starts).astype(float))

    def within(self, mask: Bools) -> Tally:
        return _widened(self._truth.within(mask), np.array([mask.sum()], float))


def _widened(known: Tally, pairs: Floats) -> Tally:
    most = known.matches + pairs - known.pairs
    return Tally(pairs, known.matches, known.matches, most, known.matches, most)
