"""Two models on the same records: their curves, and the pairs that change side."""

from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Floats, Ints, marked
from cutline.engine.scoring.pairs import probability
from cutline.quality.assessment import Assessment, Estimate
from cutline.quality.evidence import MatchCounter, ModelEvidence
from cutline.quality.figures import Figures
from cutline.quality.lost import kept_matches
from cutline.quality.quality import Quality
from cutline.quality.rates import harmonic_mean
from cutline.quality.tally import Tally
from cutline.quality.true_figures import on_truth
from cutline.records.headers import counted
from cutline.runs.linking import Outcome
from cutline.runs.run import Run
from cutline.spec.spec import Spec
from cutline.workshop.changes import spec_changes


@dataclass(frozen=True, eq=False)
class Trial:
    """Another model, scored on a run's records. Nothing of it is recorded until it is adopted."""

    run: Run
    outcome: Outcome
    current: Figures
    other: Figures
    """Both rest on the truth or the clerical sample, or else each on its own probabilities."""
    row_in_run: Ints
    """For each of the other model's kept pairs, its row in the run, or -1."""
    row_in_other: Ints
    reweighed: bool
    """Whether the run's kept pairs were only weighed again. See also `outcome.caveat`."""

    @property
    def spec(self) -> Spec:
        return self.outcome.spec or self.outcome.scorer.model.spec

    @property
    def changes(self) -> list[str]:
        """Like with like: a spec against the one chosen, a model against the one in use."""
        before = self.run.spec if self.outcome.spec else self.run.model.spec
        return spec_changes(before, self.spec)

    @property
    def shift(self) -> float:
        """What to add to a threshold of the run so that it means the same odds in the other."""
        return self.outcome.scorer.model.even_odds - self.run.model.even_odds


@dataclass(frozen=True, eq=False)
class Moved:
    """Pairs that one model accepts and the other does not, the largest change of weight first."""

    left: Ints
    right: Ints
    before: Floats
    """NaN where the model did not keep the pair."""
    after: Floats
    match_share: Estimate | None
    """The share that are true matches, when there is truth or a clerical sample to tell."""

    def __len__(self) -> int:
        return len(self.left)

    def describe(self) -> str:
        share = "" if self.match_share is None else f", of which {self.match_share} are matches"
        return counted(len(self), "pair") + share


@dataclass(frozen=True, eq=False)
class Contrast:
    """The two models at one threshold."""

    threshold: float
    current: Assessment
    other: Assessment
    gained: Moved
    lost: Moved

    @property
    def basis(self) -> str:
        return {
            "truth": "The rates rest on the truth.",
            "sample": "The rates rest on the sample, which says nothing of newly kept pairs.",
            "model": "The rates are each model’s own claim, so a higher one proves nothing.",
        }[self.current.basis]


def overall_f1(found: Assessment) -> Estimate:
    """From overall recall. F1 among kept pairs would reward a model for keeping few matches."""
    f1 = harmonic_mean(*np.array([found.precision.estimate, found.recall_overall.estimate]))
    return Estimate(estimate=float(f1), defined=found.recall_overall.defined)


def start_trial(run: Run, outcome: Outcome, quality: Quality, reweighed: bool) -> Trial:
    pairs, model, truth = outcome.pairs, outcome.scorer.model, quality.truth
    row_in_run, row_in_other = run.rows_of(pairs.left, pairs.right), np.full(len(run.pairs), -1)
    shared = np.flatnonzero(row_in_run >= 0)
    row_in_other[row_in_run[shared]] = shared
    if reweighed:
        sunk = float(run.probability[row_in_other < 0].sum())
        outcome = replace(outcome, known_lost=round(outcome.lost + sunk, 1))
    weight, current, sample = np.asarray(pairs.weight, float), quality.figures(), quality.sample()
    chance = probability(weight - model.even_odds)
    if truth is not None and current.basis == "truth":
        within = len(run.records.sources) == 1 or model.spec.within_sources
        other = on_truth(pairs, truth, run.records, within)
    elif sample is not None and current.basis == "sample":
        evidence = sample.over(row_in_run, chance).evidence
        other = Figures(weight, evidence, _lost_by(evidence, len(pairs), current))
    else:
        lost = np.array([outcome.lost])
        other = Figures(weight, ModelEvidence(chance), Tally.exact(lost, lost))
    return Trial(run, outcome, current, other, row_in_run, row_in_other, reweighed)


def _lost_by(other: MatchCounter, kept: int, current: Figures) -> Tally:
    """Both models have the same matches to find: those that the current one keeps or loses."""
    gain = kept_matches(other, kept) - kept_matches(current.evidence, len(current.weight))
    lost = np.maximum(current.lost.matches - gain, 0)
    return Tally.exact(lost, lost)


def contrast(trial: Trial, threshold: float) -> Contrast:
    """`threshold` is in the run's bits."""
    ours, theirs = trial.run.pairs, trial.outcome.pairs
    first, other_first = (
        trial.current.row_of(threshold),
        trial.other.row_of(threshold + trial.shift),
    )
    lost = first + np.flatnonzero(trial.row_in_other[first:] < other_first)
    gained = other_first + np.flatnonzero(trial.row_in_run[other_first:] < first)
    return Contrast(
        threshold=threshold,
        current=trial.current.assess(threshold),
        other=trial.other.assess(threshold + trial.shift),
        gained=_moved(
            theirs.left[gained],
            theirs.right[gained],
            ours.weights_at(trial.row_in_run[gained]),
            theirs.weight[gained],
            _match_share(trial.other, gained),
        ),
        lost=_moved(
            ours.left[lost],
            ours.right[lost],
            ours.weight[lost],
            theirs.weights_at(trial.row_in_other[lost]),
            _match_share(trial.current, lost),
        ),
    )


def _match_share(figures: Figures, rows: Ints) -> Estimate | None:
    if figures.basis == "model" or not len(rows):
        return None
    return figures.match_share(marked(len(figures.weight), rows))


def _moved(left: Ints, right: Ints, before: Floats, after: Floats, share: Estimate | None) -> Moved:
    order = np.argsort(-np.nan_to_num(abs(after - before), nan=np.inf), kind="stable")
    return Moved(left[order], right[order], before[order], after[order], share)
