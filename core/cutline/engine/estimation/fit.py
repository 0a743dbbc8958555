"""Estimating a model from unlabelled records. The manual's page on estimation states the model.

u comes from one census of all pairs, and the rest from EM on a sample that stands for them all.
EM starts on the candidates of a few cheap rules. The matches that it finds then choose the final
rules, unless the spec has its own.
"""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from cutline.arrays import Ints
from cutline.engine.blocking.choose import TRIED_ON, RuleChooser
from cutline.engine.estimation.diagnosis import diagnosed, leniency
from cutline.engine.estimation.expectation import Expected, expect, with_joined
from cutline.engine.estimation.lead import stands_alone
from cutline.engine.estimation.lost import could_keep, share_missed
from cutline.engine.estimation.maximisation import Maximiser
from cutline.engine.estimation.origins import find_origins
from cutline.engine.estimation.parameters import largest_change
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.model.fixed import fixed_model, is_fixed
from cutline.engine.model.model import Model, Round
from cutline.engine.scoring.chunks import Scored
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.scorer import Scorer, prepare
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records.records import Records
from cutline.spec.blocking import BlockingRule
from cutline.spec.personal import with_personal
from cutline.spec.spec import Spec
from cutline.threads import beside

STAGES = 3
GROWING = 1.15
"""Estimation runs again when the final rules accept this many times the pairs that it saw."""
ROUNDS = 15
SETTLED = 0.05
"""Bits by which the weight of a typical match may still move."""
SIFTED = -8.0
"""Every candidate that starts within so many bits of even odds is in the sample."""
ROOM = 2e6
"""A small job sifts deeper, for as long as chance alone could give no more pairs than this."""
UNLIKELY, MOST_UNLIKELY = -4.0, 100_000
"""Of the sifted pairs under so many bits, only so many of the heaviest are kept."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """A scorer for the fitted model, its pairs, and the seconds that scoring them took."""

    scorer: Scorer
    scored: Scored
    seconds: float


def fit(
    records: Records,
    spec: Spec,
    matches: tuple[Ints, Ints] | None = None,
    progress: Progress = silent,
) -> Model:
    """The model of a spec. Known `matches` settle m; the rest is estimated as without them."""
    return Estimator(records, spec, matches, None, progress).run().scorer.model


def as_estimated(spec: Spec) -> Spec:
    """With its priors written out, and without whatever its kind of estimation leaves out."""
    priors = spec.priors_used
    if spec.classic_em:
        spec = spec.model_copy(update={"lookalikes": False, "interactions": ()})
        priors = priors.model_copy(update={"unfound": 0.0, "joined": 0.0, "sharpness": 1.0})
    # Dependence would mislead EM even where the spec wants no correction for it in the weights.
    return with_personal(spec).model_copy(update={"priors": priors, "refine": not spec.classic_em})


class Estimator:
    """Fits one spec to one snapshot."""

    def __init__(
        self,
        records: Records,
        spec: Spec,
        known: tuple[Ints, Ints] | None = None,
        threads: int | None = None,
        progress: Progress = silent,
    ) -> None:
        if not spec.comparisons:
            raise InputError("The spec has no comparisons. Add one for each field to compare.")
        self._records, self._spec, self._known, self._progress = records, spec, known, progress
        self._given = is_fixed(spec) and not spec.interactions
        self._latest: Scorer | None = None
        self._rounds: list[Round] = []
        progress("Preparing values", 0.0)
        self._census = prepare(records, spec, threads, by_lot=not self._given)
        values = self._census.comparer.values
        self._chooser = RuleChooser(values, spec.compared_fields, spec.within_sources, spec.seed)

    def run(self) -> Fitted:
        if self._given:
            blocking = self._spec.blocking or self._chooser.choose(self._known)
            return self._score(fixed_model(self._spec.model_copy(update={"blocking": blocking})))
        spec = as_estimated(self._spec)
        drawn = beside(
            partial(self._count, spec), self._chooser.price, self._census.comparer.threads
        )
        values = self._census.comparer.values
        origins = (
            find_origins(spec, self._census, drawn) if spec.refine and self._spec.refine else None
        )
        maximiser = Maximiser(spec, self._census, drawn, self._known, origins)
        model, matches = maximiser.start(), self._known
        for stage in range(STAGES):
            rules = self._chooser.choose(matches, partial(could_keep, model), rough=stage == 0)
            sample = drawn.with_sifted(self._sift(model, rules, drawn.total))
            model, expected = self._settle(model, sample, maximiser)
            matches = sample.pick(expected.matches, TRIED_ON, spec.seed)
            finished, seen = self._finish(model, matches, expected), (expected.bits >= 0).sum()
            del sample, expected  # Scoring is where memory peaks.
            fitted = self._score(finished)
            pairs = fitted.scored.pairs
            accepted = len(pairs) - pairs.first_at(model.even_odds)
            if accepted - len(values.spare) <= GROWING * seen + 5:
                break
        return fitted

    def _count(self, spec: Spec) -> TrainingPairs:
        for c in range(len(spec.comparisons)):
            self._progress("Counting chance agreement", c / len(spec.comparisons))
            self._census.of(c)
        return TrainingPairs.draw(self._census.comparer, spec)

    def _sift(self, model: Model, rules: tuple[BlockingRule, ...], pairs: int) -> Pairs:
        # At most one chance pair in 2^b can have b bits of evidence.
        deepest = model.prior_bits + np.log2(max(pairs, 1) / ROOM) - model.unrivalled_bits
        spec = model.spec.model_copy(update={"blocking": rules})
        scored = self._scorer(model.model_copy(update={"spec": spec})).sift(
            min(SIFTED, deepest) + model.even_odds,
            lambda _, share: self._progress("Finding likely matches", share),
        )
        weight = scored.pairs.weight - model.even_odds
        unlikely = np.sort(weight[weight < UNLIKELY])
        least = unlikely[-MOST_UNLIKELY] + 1e-6 if len(unlikely) > MOST_UNLIKELY else -np.inf
        return scored.pairs.take(np.flatnonzero(weight >= least))

    def _settle(
        self, model: Model, sample: TrainingPairs, maximiser: Maximiser
    ) -> tuple[Model, Expected]:
        for step in range(ROUNDS):
            self._progress("Estimating m and u", 1 - 0.7**step)
            expected = expect(self._scorer(model), sample)
            # The first round corrects nothing: matches that it misses would pass for dependence.
            before, model = model, maximiser.maximise(sample, expected, bool(self._rounds))
            change = largest_change(before, model)
            self._rounds.append(Round(matches=expected.matches.sum(), change=change))
            if change < SETTLED and len(self._rounds) > 2:
                break
        # Only once, or each false merge would lead to more.
        if model.spec.priors_used.joined and not (
            model.spec.has_rivals or stands_alone(model.spec)
        ):
            joined = with_joined(self._scorer(before), sample, expected)
            model = maximiser.maximise(sample, joined, corrected=True)
        return model, expected

    def _finish(self, model: Model, matches: tuple[Ints, Ints], expected: Expected) -> Model:
        asked = self._spec
        kept = [c for c in model.corrections if asked.refine or c.names in asked.interactions]
        model = model.model_copy(update={"corrections": tuple(kept)})
        chosen = {
            "refine": asked.refine,
            "interactions": tuple(each.names for each in kept),
            "blocking": asked.blocking or self._chooser.choose(matches, partial(could_keep, model)),
        }
        final = {
            "spec": model.spec.model_copy(update=chosen),
            "rounds": tuple(self._rounds),
            "leniency": leniency(expected.bits) if asked.has_rivals else 0.0,
        }
        model = model.model_copy(update=final)
        # A fit that failed at the start has no values to find fault with.
        model = model if model.doubts else diagnosed(model, len(self._records))
        return model.model_copy(update={"missed": share_missed(self._scorer(model), *matches)})

    def _score(self, model: Model) -> Fitted:
        started, scorer = time.perf_counter(), self._scorer(model)
        return Fitted(scorer, scorer.score(self._progress), time.perf_counter() - started)

    def _scorer(self, model: Model) -> Scorer:
        latest = self._latest
        self._latest = (
            latest.with_model(model) if latest else Scorer(self._records, model, self._census)
        )
        return self._latest
