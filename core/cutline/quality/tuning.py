"""Choosing a threshold from labelled scores, which may come from any classifier.

A pair is a link when its score is at least the threshold. A labelled set usually holds far more
matches than the real data. With the share s in the labels and p in the data, each non-match counts
(s / (1 − s))·((1 − p) / p) times in the rates, and the counts stay as they are.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from cutline.arrays import Floats
from cutline.errors import InputError
from cutline.quality.evidence import TruthEvidence
from cutline.quality.figures import Figures
from cutline.quality.rates import Counts
from cutline.quality.truth import Truth
from cutline.runs.run import Run

Metric = Literal["mcc", "f1"]

PROBABILITY_GRID = np.arange(1, 100) / 100
MOST_GRID_POINTS = 100_000


@dataclass(frozen=True)
class Tuned:
    """A threshold with its counts and rates. An undefined rate is 0."""

    threshold: float
    tp: float
    fp: float
    fn: float
    tn: float
    accuracy: float
    precision: float
    recall: float
    f1: float
    mcc: float
    non_match_weight: float


@dataclass(frozen=True, eq=False)
class Labelled:
    """The sorted scores of the matches and of the non-matches. An unscored pair is never a link."""

    matches: Floats
    non_matches: Floats
    unscored_matches: int = 0
    unscored_non_matches: int = 0

    @classmethod
    def of(cls, scores: ArrayLike, is_match: ArrayLike) -> "Labelled":
        values, labels = np.asarray(scores, float), np.asarray(is_match)
        if values.ndim != 1 or values.shape != labels.shape:
            raise InputError("Give one score and one label for each pair.")
        if np.isnan(values).any():
            raise InputError("Some scores are missing. Leave those pairs out, or score them.")
        if labels.dtype != bool and not np.isin(labels, (0, 1)).all():
            raise InputError("Each label must be true or false, or 1 or 0.")
        match = labels.astype(bool)
        return cls(np.sort(values[match]), np.sort(values[~match]))

    @classmethod
    def of_all_pairs(
        cls, pairs: ArrayLike, scores: ArrayLike, matches: ArrayLike, shape: tuple[int, int]
    ) -> "Labelled":
        """Labels for all left × right pairs, of which `pairs` are scored and `matches` are true.

        Both are rows of (left position, right position).
        """

        def keys(rows: ArrayLike) -> np.ndarray:
            left, right = np.asarray(rows, np.int64).reshape(-1, 2).T
            if ((left < 0) | (left >= shape[0]) | (right < 0) | (right >= shape[1])).any():
                raise InputError(f"A pair lies outside the {shape[0]:,} × {shape[1]:,} records.")
            return np.asarray(left * shape[1] + right)

        true = np.unique(keys(matches))
        scored = cls.of(scores, np.isin(keys(pairs), true))
        return scored.among(shape[0] * shape[1], len(true))

    def among(self, pairs: int, matches: int) -> "Labelled":
        """The same scores as part of `pairs` pairs in all, of which `matches` are matches."""
        unscored = (matches - len(self.matches), pairs - matches - len(self.non_matches))
        return Labelled(self.matches, self.non_matches, *unscored)

    def counts(self, thresholds: ArrayLike) -> Counts:
        cuts = np.atleast_1d(np.asarray(thresholds, float))
        fn = np.searchsorted(self.matches, cuts).astype(float)
        tn = np.searchsorted(self.non_matches, cuts).astype(float)
        return Counts(
            tp=len(self.matches) - fn,
            fp=len(self.non_matches) - tn,
            fn=fn + self.unscored_matches,
            tn=tn + self.unscored_non_matches,
        )

    def contenders(self) -> Floats:
        """The distinct scores that can win. Taking in only non-matches never raises F1 or MCC."""
        lower = self.non_matches[:1]
        scores = np.concatenate([lower[lower < self.matches.min(initial=np.inf)], self.matches])
        return scores.compress(np.append(True, scores[1:] > scores[:-1])[: len(scores)])


def non_match_weight(labelled_share: float, true_share: float) -> float:
    """How many times each non-match counts, so that matches make up `true_share`."""
    if not 0 < true_share < 1:
        raise InputError(f"The match share must lie between 0 and 1, not {true_share:g}.")
    if not 0 < labelled_share < 1:
        raise InputError("A match share needs both matches and non-matches among the labels.")
    return labelled_share / (1 - labelled_share) * (1 - true_share) / true_share


def even_grid(start: float, stop: float, step: float) -> Floats:
    """Thresholds from `start` to `stop` inclusive."""
    if not (step > 0 and 0 <= (stop - start) / step < MOST_GRID_POINTS):
        raise InputError(
            f"A grid must rise by a positive step, and have at most {MOST_GRID_POINTS:,} points."
        )
    return np.round(start + step * np.arange(int((stop - start) / step + 1e-9) + 1), 10)


def probability_grid(even_odds: float) -> Floats:
    """The weights at which a model gives the probabilities 0.01 to 0.99."""
    return np.asarray(even_odds + np.log2(PROBABILITY_GRID / (1 - PROBABILITY_GRID)))


def choose(thresholds: Floats, counts: Counts, metric: Metric, match_share: float | None) -> Tuned:
    """The best of some rising thresholds, given their counts. The lowest of equals wins."""
    if metric not in ("mcc", "f1"):
        raise InputError(f"The metric must be mcc or f1, not {metric!r}.")
    if len(thresholds) == 0:
        raise InputError("There is no threshold to try. Give some scored pairs or a grid.")
    weight = 1.0
    if match_share is not None:
        matches, others = counts.tp[0] + counts.fn[0], counts.fp[0] + counts.tn[0]
        weight = non_match_weight(float(matches / max(matches + others, 1)), match_share)
    weighted = counts.weighted(weight)
    scores = np.nan_to_num(weighted.mcc() if metric == "mcc" else weighted.f1(), copy=False)
    # Equal rates can differ in their last digits.
    at = int(np.argmax(scores >= scores.max() - 1e-14))
    won = Counts(*(count[[at]] for count in (counts.tp, counts.fp, counts.fn, counts.tn)))
    rated = won.weighted(weight)
    figures = [won.tp, won.fp, won.fn, won.tn]
    figures += [rated.accuracy(), rated.precision(), rated.recall(), rated.f1(), rated.mcc()]
    tp, fp, fn, tn, accuracy, precision, recall, f1, mcc = np.nan_to_num(figures)[:, 0].tolist()
    return Tuned(
        float(thresholds[at]), tp, fp, fn, tn, accuracy, precision, recall, f1, mcc, weight
    )


def tune(
    labelled: Labelled,
    metric: Metric = "mcc",
    grid: ArrayLike | None = None,
    match_share: float | None = None,
) -> Tuned:
    """The threshold of `grid`, or else of all distinct scores, with the highest `metric`."""
    thresholds = labelled.contenders() if grid is None else np.unique(np.asarray(grid, float))
    return choose(thresholds, labelled.counts(thresholds), metric, match_share)


def tune_probabilities(
    probabilities: ArrayLike,
    is_match: ArrayLike,
    metric: Metric = "mcc",
    grid: ArrayLike = PROBABILITY_GRID,
    match_share: float | None = None,
) -> Tuned:
    """Tune a classifier's probabilities, by default from 0.01 to 0.99 in steps of 0.01."""
    return tune(Labelled.of(probabilities, is_match), metric, grid, match_share)


def tune_run(
    run: Run,
    figures: Figures,
    truth: Truth | None,
    metric: Metric,
    grid: Floats | None,
    match_share: float | None,
    all_pairs: bool,
) -> Tuned:
    """On the truth's own labels, or else on the counts that the figures estimate."""
    evidence, weight = figures.evidence, figures.weight
    if isinstance(evidence, TruthEvidence) and truth is not None:
        labelled = Labelled(weight[evidence.is_match], weight[evidence.known ^ evidence.is_match])
        if all_pairs:
            scope = (run.records, run.links_within)
            labelled = labelled.among(truth.pairs(*scope), truth.matches(*scope))
        return tune(labelled, metric, grid, match_share)
    if all_pairs:
        raise InputError("Labels for all pairs follow from the truth. Import it first.")
    curve = figures.curve if grid is None else figures.curve_at(np.unique(grid))
    return choose(curve.thresholds, curve.counts, metric, match_share)
