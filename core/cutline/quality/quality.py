"""A project's precision and recall: from the truth, else a clerical sample, else the model."""

from functools import lru_cache

import numpy as np

from cutline.arrays import Bools, Floats
from cutline.errors import InputError
from cutline.quality.assessment import Assessment
from cutline.quality.events import TruthSet
from cutline.quality.evidence import ModelEvidence, TruthEvidence
from cutline.quality.figures import Curve, Figures
from cutline.quality.lost import lost_matches
from cutline.quality.suggest import Aim, Suggestion
from cutline.quality.tally import Tally
from cutline.quality.truth import EntityTruth, PairTruth, Truth
from cutline.review.review import Review
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.store import Store


class Quality:
    """Everything here is about the current run."""

    def __init__(self, store: Store, runs: Runs, review: Review) -> None:
        self._store = store
        self._runs = runs
        self._review = review
        self._claim = lru_cache(maxsize=1)(self._build_claim)
        self._truth = lru_cache(maxsize=1)(self._load_truth)
        self._on_truth = lru_cache(maxsize=1)(self._build_on_truth)

    @property
    def run(self) -> Run:
        run = self._runs.current
        if run is None:
            raise InputError("This project has no scored pairs. Link some records first.")
        return run

    def set_truth(self, truth: Truth) -> None:
        """Record known answers for the current run's records, in place of any earlier ones."""
        run = self.run
        if len(truth) == 0:
            raise InputError("The truth names no record of this project. Check its ids.")
        self._store.record(
            TruthSet(
                truth=self._store.artifacts.put_table(truth.to_table(run.records)),
                records=run.scored.records,
                form="entities" if isinstance(truth, EntityTruth) else "pairs",
                size=len(truth),
            )
        )

    @property
    def truth(self) -> Truth | None:
        """The known answers, by the current run's record numbers."""
        event, run = self._store.latest(TruthSet), self._runs.current
        return None if event is None or run is None else self._truth(run, event.action)

    def claim(self) -> Figures:
        """The figures that the model's own probabilities imply."""
        return self._claim(self.run)

    def figures(self) -> Figures:
        """The figures on the best evidence there is now."""
        run, event = self.run, self._store.latest(TruthSet)
        known = None if event is None else self._on_truth(run, event.action)
        return known or self._claim(run)

    def assess(self, threshold: float) -> Assessment:
        return self.figures().assess(threshold)

    def assess_rows(self, mask: Bools, threshold: float) -> Assessment:
        """A threshold within any subgroup of the kept pairs."""
        return self.figures().assess_rows(mask, threshold)

    def curve(self) -> Curve:
        return self.figures().curve

    def suggest(self, aim: Aim) -> Suggestion:
        return aim.suggest(self.figures())

    def _build_claim(self, run: Run) -> Figures:
        weight: Floats = np.asarray(run.pairs.weight, float)
        return Figures(weight, ModelEvidence(run.probability), lost_matches(run))

    def _load_truth(self, run: Run, action: TruthSet) -> Truth | None:
        # Row numbers name other records in another file.
        if run.records.id_column is None and action.records != run.scored.records:
            return None
        form = EntityTruth if action.form == "entities" else PairTruth
        truth = form.from_table(self._store.artifacts.table(action.truth), run.records)
        return truth if len(truth) else None

    def _build_on_truth(self, run: Run, action: TruthSet) -> Figures | None:
        truth = self._truth(run, action)
        if truth is None:
            return None
        evidence = TruthEvidence(*truth.label(run.pairs.left, run.pairs.right))
        if evidence.labels == 0:
            return None
        within = len(run.records.sources) == 1 or run.model.spec.within_sources
        lost = np.array([max(truth.matches(run.records, within) - evidence.is_match.sum(), 0.0)])
        return Figures(self._claim(run).weight, evidence, Tally.exact(lost, lost))
