"""Counts of right and wrong pairs, and the rates that follow from them.

precision = TP / (TP + FP)      recall = TP / (TP + FN)      F1 = 2·TP / (2·TP + FP + FN)
MCC = (TP·TN − FP·FN) / sqrt((TP + FP)(TP + FN)(TN + FP)(TN + FN))
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.quality.tally import Band, Tally, band


def _share(part: Floats, whole: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(whole > 0, part / whole, np.nan)


def harmonic_mean(precision: Floats, recall: Floats) -> Floats:
    """F1, for any kind of recall."""
    return np.where(recall == 0, 0, _share(2 * precision * recall, precision + recall))


@dataclass(frozen=True, eq=False)
class Counts:
    """True and false positives and negatives at one or more thresholds. NaN is undefined."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    def weighted(self, non_match: float) -> "Counts":
        """With each non-match counted `non_match` times."""
        return Counts(self.tp, self.fp * non_match, self.fn, self.tn * non_match)

    def accuracy(self) -> Floats:
        return _share(self.tp + self.tn, self.tp + self.fp + self.fn + self.tn)

    def precision(self) -> Floats:
        return _share(self.tp, self.tp + self.fp)

    def recall(self) -> Floats:
        return _share(self.tp, self.tp + self.fn)

    def f1(self) -> Floats:
        return _share(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    def mcc(self) -> Floats:
        tp, fp, fn, tn = self.tp, self.fp, self.fn, self.tn
        margins = (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return _share(tp * tn - fp * fn, np.sqrt(np.maximum(margins, 0)))


@dataclass(frozen=True, eq=False)
class Rates:
    """Every rate with its limits, at one or more thresholds."""

    precision: Band
    recall: Band
    recall_overall: Band
    f1: Band
    mcc: Band


def rates(
    accepted: Tally, rest: Tally, lost: Tally, non_match: float = 1.0, reviewed: Tally | None = None
) -> Rates:
    """The rates of `accepted`, beside the other kept pairs and the matches that were never kept.

    Every pair of `reviewed` is taken to be decided rightly.
    """
    reviewed = reviewed or Tally.bounded(0, 0, 0, 0)

    def of(rate: Callable[[Counts], Floats], floor: float = 0) -> Band:
        def from_matches(found: Floats, confirmed: Floats, missed: Floats) -> Floats:
            cleared = reviewed.pairs - confirmed + rest.pairs - missed
            counts = Counts(found + confirmed, accepted.pairs - found, missed, cleared)
            return rate(counts.weighted(non_match))

        return band(from_matches, [accepted, reviewed], [rest], floor)

    def overall(found: Floats, confirmed: Floats, missed: Floats, gone: Floats) -> Floats:
        return _share(found + confirmed, found + confirmed + missed + gone)

    recall_overall = band(overall, [accepted, reviewed], [rest, lost])
    return Rates(
        of(Counts.precision), of(Counts.recall), recall_overall, of(Counts.f1), of(Counts.mcc, -1)
    )
