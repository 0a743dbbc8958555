"""A project's precision and recall: from the truth, else a clerical sample, else the model."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.quality.acceptance import Acceptance
from cutline.quality.assessment import Assessment, ResultQuality
from cutline.quality.baselines import Baseline, Baselines
from cutline.quality.calibration import Calibration, calibration
from cutline.quality.caveats import caveats
from cutline.quality.checking import Checking, Inquiry
from cutline.quality.design import Wave
from cutline.quality.events import SampleDrawn, SearchDrawn, TruthSet
from cutline.quality.evidence import MatchCounter, ModelEvidence
from cutline.quality.figures import Curve, Figures
from cutline.quality.lost import lost_matches, lost_share
from cutline.quality.moves import NO_PAIRS, Known
from cutline.quality.planner import Planner
from cutline.quality.released import ResultEvidence
from cutline.quality.review_quality import ReviewQuality, of_inquiries, with_cover
from cutline.quality.sample import Sample
from cutline.quality.sampling import MOST_LABELS, Sampling
from cutline.quality.searching import ClericalSearch, Searching
from cutline.quality.suggest import Aim, Suggestion
from cutline.quality.true_figures import TrueFigures
from cutline.quality.truth import EntityTruth, Truth, truth_in_force
from cutline.quality.tuning import Metric, Tuned, tune_run
from cutline.review.queue import Queue
from cutline.review.result import Result
from cutline.review.review import Review
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.events import Event
from cutline.store.store import Store
from cutline.supervision.known import scores


class Quality:
    """About the current run, unless another is given."""

    def __init__(self, store: Store, runs: Runs, review: Review) -> None:
        self._store = store
        self._runs = runs
        self._review = review
        self._baselines = Baselines(review)
        self._sampling = Sampling(store, runs, review, self._baselines)
        self._searching = Searching(store, runs, review)
        self.acceptance = Acceptance(store, runs, review)
        self._claim = lru_cache(maxsize=1)(self._build_claim)
        self._lost_share = lru_cache(maxsize=1)(lost_share)
        self._true = TrueFigures(store)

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
        return self._true.truth(run) if (run := self._runs.current) else None

    def claim(self) -> Figures:
        """The figures that the model's own probabilities imply."""
        return self._claim(self.run)

    def figures(self, run: Run | None = None) -> Figures:
        """The figures on the best evidence there is now.

        Truth for only some of the kept pairs is no random sample, so it yields to one.
        """
        run = run or self.run
        figures = self._true.figures(run)
        if figures is None or figures.evidence.labels < len(run.pairs):
            sample = self._sampling.sample(run)
            if sample is not None and len(sample.labels.sure):
                figures = self._on(run, sample.evidence)
        figures, search = figures or self._claim(run), self._searching.search(run)
        return replace(figures, partners=search.partners) if search else figures

    def caveats(self) -> list[str]:
        """What a reader of the figures should know about the evidence, a sentence each."""
        has_truth, spent = bool(truth_in_force(self._store)), self._sampling.spent(self.run)
        return list(caveats(self.figures(), self.sample(), has_truth=has_truth, spent=spent))

    def assess(self, threshold: float) -> Assessment:
        return self.figures().assess(threshold)

    def curve(self) -> Curve:
        return self.figures().curve

    def suggest(self, aim: Aim) -> Suggestion:
        return aim.suggest(self.figures())

    def released(self, result: Result) -> ResultQuality:
        """The quality of a result: after decisions and grouping, with links that have no weight."""
        run, accept = result.run, result.accept
        evidence = self._evidence(run)
        baseline, searched = Baseline(result.entities), result.entities
        if evidence.sample:
            baseline = self._baselines.for_sample(
                run, accept, self._sampling.drawn, evidence.sample
            )
        if evidence.figures.partners:
            searched = self._baselines.entities(run, accept, self._searching.drawn)
        found = evidence.assess(result.entities, baseline, searched)
        return found.model_copy(update={"passes": evidence.passes(accept)})

    def result(self, accept: float) -> Result:
        """The draft that `accept` and the verdicts so far give, but for the sealed."""
        return self._review.draft(self.run, accept)

    def assess_entities(self, accept: float) -> ResultQuality:
        return self.released(self.result(accept))

    def review_quality(
        self, result: Result, released: ResultQuality | None = None
    ) -> ReviewQuality:
        """How far the review behind a result's figures has come, and how well it was done."""
        run = result.run
        sample, search = self._sampling.sample(run), self._searching.search(run)
        checking = self.checking(run)
        found = of_inquiries(checking.inquiries, sample, search)
        if sample is not None and self.figures(run).basis == "sample":
            if not np.array_equal((every := self._review.verdicts(run)).keys, result.verdicts.keys):
                # The sample has to cover what will be released, and that obeys sealed verdicts too.
                result, released = replace(result, verdicts=every), None
            found = with_cover(found, sample, released or self.released(result))
        lapsed = search is None and self._searching.drawn is not None
        return found.model_copy(
            update={
                "spent": self._sampling.spent(run),
                "second_stranded": checking.stranded(),
                "search_lapsed": lapsed,
                "scores": scores(self._store),
            }
        )

    def inquiries(self, run: Run) -> list[Inquiry]:
        """The sample's and the search's questions, as far as they are still evidence for a run."""
        return [each for part in (self._sampling, self._searching) if (each := part.inquiry(run))]

    def checking(self, run: Run) -> Checking:
        state, key = self._review.state(run), self._review.me.key
        return Checking(self._store, state, self.inquiries(run), key)

    def evidence_pairs(self, run: Run) -> Ints:
        """The keys of the pairs whose verdicts test a run. No model may learn from them."""
        asked = (each.questions.keys[each.asked] for each in self.inquiries(run))
        return np.unique(np.concatenate([NO_PAIRS, *asked]))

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
        return tune_run(self.run, self.figures(), self.truth, metric, grid, match_share, all_pairs)

    def sample(self) -> Sample | None:
        """The quality sample that bears on this run, and its progress."""
        return self._sampling.sample(self.run)

    def draw_sample(
        self,
        size: int,
        seed: int | None = None,
        *,
        fresh: bool = False,
        accept: float | None = None,
        progress: Progress = silent,
    ) -> SampleDrawn:
        """Draw a sample, or a further wave of one whose review has begun unless `fresh`.

        It covers every kept pair, and every link of the result at `accept`.
        """
        earlier = None if fresh else self._sampling.to_extend(self.run)
        most = MOST_LABELS - (earlier.size if earlier else 0)
        if not 1 <= size <= most:
            raise InputError(f"Give a size from 1 to {most:,}, not {size:,}.")
        progress("Forming strata", 0.1)
        wave = self._waves(accept, earlier)(size)
        progress("Recording the design", 0.8)
        return self._sampling.draw(self.run, wave, seed)

    def planner(self, threshold: float, *, fresh: bool = False) -> Planner:
        """Plans the draw that `draw_sample` would make."""
        earlier = None if fresh else self._sampling.to_extend(self.run)
        waves = self._waves(threshold, earlier)
        design = waves(0).design
        most = min(len(design.strata.of_row), MOST_LABELS) - len(design.rows)
        if most <= 0:
            raise InputError("No kept pair is left to sample.")
        return Planner(self.claim(), threshold, waves, earlier, most)

    def sample_queue(self) -> Queue:
        """All the sample's pairs, blind and in their random order. `Queue.open` marks the rest."""
        if (inquiry := self._sampling.inquiry(self.run)) is None:
            raise InputError(
                "This run has no quality sample. Draw one on the Thresholds screen, "
                "or with `cutline sample`."
            )
        return inquiry.questions.blind(self.run, "Quality sample")

    def answers_sample(self, keys: Ints) -> bool:
        """Whether a file that holds only sampled pairs was made from the sample's queue."""
        return (sample := self.sample()) is not None and sample.asked(keys, self.run.pairs)

    def search(self) -> ClericalSearch | None:
        """The clerical search that bears on this run, and its progress."""
        return self._searching.search(self.run)

    def draw_search(
        self,
        size: int,
        seed: int | None = None,
        *,
        accept: float | None = None,
        progress: Progress = silent,
    ) -> SearchDrawn:
        """Draw records for clerical search, in place of any earlier ones."""
        run = self.run
        return self._searching.draw(run, self._accept(accept), size, seed, progress)

    def search_queue(self) -> Queue:
        """Each drawn record with the candidates that are due. It is empty if none was drawn."""
        empty = replace(Queue.empty(self.run, "search", "Clerical search"), blind=True)
        return self._searching.queue(self.run) or empty

    def acceptance_queues(self) -> list[Queue]:
        """Each acceptance test that is still open."""
        return [t.queue for t in self.acceptance.trials(self.run) if t.outcome == "open"]

    def _accept(self, chosen: float | None) -> float:
        return self.run.suggested if chosen is None else chosen

    def _waves(self, accept: float | None, earlier: Sample | None) -> Callable[[int], Wave]:
        return self._sampling.waves(self.run, self._accept(accept), earlier, self._known(self.run))

    def _known(self, run: Run) -> Known:
        parts = [(each.questions.keys, each.replies.opinions.final) for each in self.inquiries(run)]
        keys, verdicts = map(np.concatenate, zip((NO_PAIRS, NO_PAIRS), *parts, strict=True))
        return Known(keys, verdicts)

    def _evidence(self, run: Run) -> ResultEvidence:
        figures, truth = self.figures(run), self._true.truth(run)
        sample = self._sampling.sample(run) if figures.basis == "sample" else None
        return ResultEvidence(run, figures, self._known(run), truth, sample)

    def _on(self, run: Run, evidence: MatchCounter) -> Figures:
        lost = lost_matches(run, self._lost_share(run), evidence)
        return Figures(np.asarray(run.pairs.weight, float), evidence, lost)

    def _build_claim(self, run: Run) -> Figures:
        return self._on(run, ModelEvidence(run.probability))
