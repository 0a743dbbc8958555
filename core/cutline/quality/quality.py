"""A project's precision and recall: from the truth, else a clerical sample, else the model."""

from functools import lru_cache

import numpy as np

from cutline.arrays import Bools, Floats
from cutline.engine.scoring.pairs import Pairs
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.quality.acceptance import Acceptance
from cutline.quality.assessment import Assessment
from cutline.quality.calibration import Calibration, calibration
from cutline.quality.estimator import SampleEvidence
from cutline.quality.events import SampleDrawn, TruthSet
from cutline.quality.evidence import MatchCounter, ModelEvidence, TruthEvidence
from cutline.quality.figures import Curve, Figures
from cutline.quality.lost import is_bounded, lost_matches, lost_share
from cutline.quality.planner import Planner
from cutline.quality.released import assess_entities, without
from cutline.quality.sample import Sample
from cutline.quality.sampling import MOST_LABELS, Sampling
from cutline.quality.suggest import Aim, Suggestion
from cutline.quality.tally import Tally
from cutline.quality.truth import EntityTruth, PairTruth, Truth, links_within, truth_in_force
from cutline.quality.tuning import Labelled, Metric, Tuned, choose, tune
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.events import Event
from cutline.store.store import Store


def on_truth(pairs: Pairs, truth: Truth, matches: int) -> Figures:
    """The figures of some kept pairs, out of so many `matches` in all."""
    evidence = TruthEvidence(*truth.label(pairs.left, pairs.right))
    lost = np.array([max(matches - evidence.is_match.sum(), 0)], float)
    return Figures(np.asarray(pairs.weight, float), evidence, Tally.exact(lost, lost))


class Quality:
    """Everything here is about the current run."""

    def __init__(self, store: Store, runs: Runs, review: Review) -> None:
        self._store = store
        self._runs = runs
        self._review = review
        self._sampling = Sampling(store, runs, review)
        self.acceptance = Acceptance(store, runs, review)
        self._claim = lru_cache(maxsize=1)(self._build_claim)
        self._lost_share = lru_cache(maxsize=1)(lost_share)
        self._truth = lru_cache(maxsize=1)(self._load_truth)
        self._on_truth = lru_cache(maxsize=1)(self._build_on_truth)

    @property
    def run(self) -> Run:
        run = self._runs.current
        if run is None:
            raise InputError("This project has no scored pairs. Link some records first.")
        return run

    def set_truth(self, truth: Truth, run: Run | None = None) -> Event[TruthSet]:
        """Record known answers for a run's records, in place of any earlier ones."""
        run = run or self.run
        if len(truth) == 0:
            raise InputError("The truth names no record of this project. Check its ids.")
        return self._store.record(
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
        event, run = truth_in_force(self._store), self._runs.current
        return None if event is None or run is None else self._truth(run, event.action)

    def claim(self) -> Figures:
        """The figures that the model's own probabilities imply."""
        return self._claim(self.run)

    def figures(self) -> Figures:
        """The figures on the best evidence there is now.

        Truth for only some of the kept pairs is no random sample, so it yields to one.
        """
        run, event = self.run, truth_in_force(self._store)
        known = event and self._on_truth(run, event.action)
        if known and known.evidence.labels == len(run.pairs):
            return known
        sample = self._sampling.sample(run)
        if sample is None or len(sample.labels.sure) == 0:
            return known or self._claim(run)
        return self._on(run, SampleEvidence(sample.design.strata, sample.labels))

    def caveats(self) -> list[str]:
        """What a reader of the figures should know about the evidence, a sentence each."""
        run, figures, sample = self.run, self.figures(), self.sample()
        found = []
        if figures.basis == "truth" and figures.evidence.labels < len(run.pairs):
            found.append(
                f"The truth covers {figures.evidence.labels:,} of {len(run.pairs):,} kept pairs, "
                "and the rates describe only those."
            )
        elif figures.basis == "truth" and isinstance(self.truth, PairTruth):
            found.append("Overall recall counts no match outside the labelled pairs.")
        if figures.basis == "model" and truth_in_force(self._store):
            found.append("The truth covers no kept pair, or its records have changed.")
        if figures.basis == "model" and self._sampling.spent(run):
            found.append(
                "The last sample fed this model’s m, so it cannot test it. Draw a new one."
            )
        if figures.basis == "sample" and sample is not None:
            if sample.unknown:
                found.append(
                    f"No label speaks for {sample.unknown:,} kept pairs, so they count as unknown. "
                    + ("Draw a further wave." if sample.undrawn else "Review more of the sample.")
                )
            if sample.unsure:
                found.append(f"Unsure or skipped pairs ({sample.unsure:,}) count both ways.")
        if figures.basis != "truth" and not is_bounded(run):
            found.append("Nothing measured what blocking missed: overall recall may be far lower.")
        return found

    def assess(self, threshold: float) -> Assessment:
        return self.figures().assess(threshold)

    def assess_rows(self, mask: Bools, threshold: float) -> Assessment:
        """A threshold within any subgroup of the kept pairs."""
        return self.figures().assess_rows(mask, threshold)

    def curve(self) -> Curve:
        return self.figures().curve

    def suggest(self, aim: Aim) -> Suggestion:
        return aim.suggest(self.figures())

    def assess_entities(self, accept: float) -> Assessment:
        """The entities that `accept` and the reviewers' verdicts give."""
        run, figures, sample = self.run, self.figures(), self.sample()
        verdicts = self._review.verdicts(run)
        if figures.basis == "sample" and sample is not None:
            verdicts = without(verdicts, run, sample.design.rows)
        return assess_entities(run, run.entities(accept, verdicts).labels, figures, self.truth)

    def calibration(self) -> Calibration:
        return calibration(self.run.probability, self.claim().evidence, self.figures().evidence)

    def tune(
        self,
        metric: Metric = "mcc",
        grid: Floats | None = None,
        match_share: float | None = None,
        all_pairs: bool = False,
    ) -> Tuned:
        """The best of a `grid` of weights, or of all. `all_pairs` also counts the unkept pairs."""
        run, figures, truth = self.run, self.figures(), self.truth
        evidence, weight = figures.evidence, figures.weight
        if isinstance(evidence, TruthEvidence) and truth is not None:
            labelled = Labelled(
                weight[evidence.is_match], weight[evidence.known ^ evidence.is_match]
            )
            if all_pairs:
                scope = (run.records, links_within(run))
                labelled = labelled.among(truth.pairs(*scope), truth.matches(*scope))
            return tune(labelled, metric, grid, match_share)
        if all_pairs:
            raise InputError("Labels for all pairs follow from the truth. Import it first.")
        curve = figures.curve if grid is None else figures.curve_at(np.unique(grid))
        return choose(curve.thresholds, curve.counts, metric, match_share)

    def sample(self) -> Sample | None:
        """The quality sample that bears on this run, and its progress."""
        return self._sampling.sample(self.run)

    def draw_sample(
        self,
        size: int,
        seed: int | None = None,
        *,
        fresh: bool = False,
        progress: Progress = silent,
    ) -> SampleDrawn:
        """Draw a sample, or a further wave of one whose review has begun unless `fresh`."""
        return self._sampling.draw(self.run, size, seed, fresh, progress)

    def planner(self, threshold: float, *, fresh: bool = False) -> Planner:
        """Plans the draw that `draw_sample` would make."""
        run = self.run
        earlier = None if fresh else self._sampling.to_extend(run)
        most = min(len(run.pairs), MOST_LABELS) - (0 if earlier is None else earlier.size)
        if most == 0:
            raise InputError("No kept pair is left to sample.")
        return Planner(
            self.claim(),
            threshold,
            lambda size: self._sampling.wave(run, size, earlier),
            earlier,
            most,
        )

    def sample_queue(self) -> Queue:
        """All the sample's pairs, blind and in their random order. `Queue.open` marks the rest."""
        queue = self._sampling.queue(self.run)
        if queue is None:
            raise InputError(
                "This run has no quality sample. Draw one on the Thresholds screen, "
                "or with `cutline sample`."
            )
        return queue

    def acceptance_queues(self) -> list[Queue]:
        """Each acceptance test that is still open."""
        return [t.queue for t in self.acceptance.trials(self.run) if t.outcome == "open"]

    def _on(self, run: Run, evidence: MatchCounter) -> Figures:
        lost = lost_matches(run, self._lost_share(run), evidence)
        return Figures(np.asarray(run.pairs.weight, float), evidence, lost)

    def _build_claim(self, run: Run) -> Figures:
        return self._on(run, ModelEvidence(run.probability))

    def _load_truth(self, run: Run, action: TruthSet) -> Truth | None:
        records = run.map_from(action.records)
        form = EntityTruth if action.form == "entities" else PairTruth
        truth = form.from_table(self._store.artifacts.table(action.truth), records.old)
        truth = truth.carried(records, run.model.spec)
        return truth if len(truth) else None

    def _build_on_truth(self, run: Run, action: TruthSet) -> Figures | None:
        truth = self._truth(run, action)
        if truth is None:
            return None
        figures = on_truth(run.pairs, truth, truth.matches(run.records, links_within(run)))
        return figures if figures.evidence.labels else None
