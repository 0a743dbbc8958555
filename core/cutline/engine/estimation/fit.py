"""Estimating m, u and the prior from unlabelled records.

u comes from a census of all pairs. m and the prior come from EM in which the expected matches are
the pairs inside entities, not every pair that looks alike: a few fields that agree by coincidence
cannot then pull the model after them. EM starts from a low prior, on the candidates of a few cheap
rules. The matches that it finds then choose the final rules, unless the spec has its own.
"""

import time
from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Ints
from cutline.engine.blocking.blocks import all_pairs
from cutline.engine.blocking.choose import RuleChooser
from cutline.engine.estimation.agreeing import AgreeingPairs, regraded
from cutline.engine.estimation.expectation import Expected, expect
from cutline.engine.estimation.interactions import find_corrections
from cutline.engine.estimation.lookalikes import find_lookalikes, fit_lookalikes, keep_personal
from cutline.engine.estimation.lost import share_missed
from cutline.engine.estimation.parameters import (
    ClassCounts,
    build_model,
    default_m,
    find_doubts,
    largest_change,
    with_dissent,
    without_unseen,
)
from cutline.engine.model.fixed import fixed_model, is_fixed
from cutline.engine.model.model import Model, Round
from cutline.engine.scoring.chunks import Scored
from cutline.engine.scoring.index import PairIndex
from cutline.engine.scoring.scorer import Scorer, prepare
from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.records.records import Records
from cutline.spec.blocking import BlockingRule
from cutline.spec.personal import with_personal
from cutline.spec.spec import Spec

STAGES = 3
GROWING = 1.15
"""Estimation runs again when the final rules accept this many times the pairs that it saw."""
ROUNDS = 12
INDEPENDENT = 1
"""Rounds with no corrections. Matches that the default m misses would pass for dependence."""
SETTLED = 0.05
"""Bits by which the weight of a typical match may still move."""
FLOOR = -8.0
LEAST_LEFT = 0.05
"""Matches may take no more than the rest of a level's pairs, in case some are wrong."""
LEAST_UNPAIRED = 0.02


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
        self._pairs = all_pairs(records, spec.within_sources)
        self._latest: Scorer | None = None
        self._rounds: list[Round] = []
        progress("Preparing values", 0.0)
        self._census = prepare(records, spec, threads)
        self._agreeing = AgreeingPairs(self._census.comparer, spec)
        fields = list(dict.fromkeys(name for c in spec.comparisons for name in c.fields))
        values = self._census.comparer.values
        self._chooser = RuleChooser(values, fields, spec.within_sources, spec.seed)

    def run(self, scheduler: str | None = None) -> Fitted:
        if is_fixed(self._spec) and not self._spec.interactions:
            return self._score(fixed_model(self._blocked(self._spec, self._known)), scheduler)
        for c in range(len(self._spec.comparisons)):
            self._progress("Counting chance agreement", c / len(self._spec.comparisons))
            self._census.of(c)
        model, matches = self._start(with_personal(self._spec)), self._known
        for stage in range(STAGES):
            rules = self._chooser.choose(matches, rough=stage == 0)
            model, expected = self._settle(model, rules)
            matches = expected.likely
            fitted = self._score(self._finish(model, expected), scheduler)
            model, pairs = fitted.scorer.model, fitted.scored.pairs
            if len(pairs) - pairs.first_at(model.even_odds) <= GROWING * expected.accepted + 5:
                break
        return fitted

    def _settle(self, model: Model, rules: tuple[BlockingRule, ...]) -> tuple[Model, Expected]:
        """EM on the candidates of these rules."""
        model = model.model_copy(update={"spec": model.spec.model_copy(update={"blocking": rules})})
        sifted = (
            self._scorer(model)
            .sift(
                FLOOR + model.even_odds,
                lambda _, share: self._progress("Finding likely matches", share),
            )
            .pairs
        )
        index = PairIndex(sifted)
        for step in range(ROUNDS):
            self._progress("Estimating m and u", 1 - 0.7**step)
            expected = expect(self._scorer(model), sifted, index)
            before, model = model, self._maximise(model, expected)
            change = largest_change(before, model)
            self._rounds.append(Round(matches=expected.matches.weight.sum(), change=change))
            if change < SETTLED and len(self._rounds) > INDEPENDENT:
                break
        return model, expected

    def _finish(self, model: Model, expected: Expected) -> Model:
        comparisons = model.spec.comparisons
        if model.spec.refine:
            comparisons = without_unseen(model.spec, expected.tally(model.spec))
        spec = self._blocked(model.spec, expected.likely).model_copy(
            update={"comparisons": comparisons}
        )
        if comparisons != model.spec.comparisons:
            self._census, self._latest = self._census.narrowed(comparisons), None
            comparer = self._census.comparer
            self._agreeing.narrow(comparer, model.spec.comparisons)
            expected = replace(
                expected, matches=regraded(expected.matches, comparer, model.spec.comparisons)
            )
        model = self._maximise(model.model_copy(update={"spec": spec}), expected, last=True)
        rare = model.lookalikes and model.lookalikes.count < max(3, self._rounds[-1].matches / 200)
        final = {
            "lookalikes": None if rare else model.lookalikes,
            "missed": share_missed(self._scorer(model), expected.matches),
            "rounds": tuple(self._rounds),
            "doubts": find_doubts(model) + self._degenerate(),
        }
        return model.model_copy(update=final)

    def _score(self, model: Model, scheduler: str | None) -> Fitted:
        started, scorer = time.perf_counter(), self._scorer(model)
        return Fitted(
            scorer, scorer.score(self._progress, scheduler), time.perf_counter() - started
        )

    def _scorer(self, model: Model) -> Scorer:
        latest = self._latest
        self._latest = (
            latest.with_model(model) if latest else Scorer(self._records, model, self._census)
        )
        return self._latest

    def _blocked(self, spec: Spec, matches: tuple[Ints, Ints] | None) -> Spec:
        blocking = self._spec.blocking or self._chooser.choose(matches)
        return spec.model_copy(update={"blocking": blocking})

    def _start(self, spec: Spec) -> Model:
        """One match and one look-alike for every ten records.

        m is the default, but a level that few pairs reach is taken to be half matches: two files
        may write a field so differently that it never agrees exactly.
        """
        guess, levels = min(len(self._records), self._pairs) / 10, {}
        for c, comparison in enumerate(spec.comparisons):
            pairs = self._census.of(c).pairs
            rare = np.where(pairs <= len(self._records), np.minimum(pairs, guess) / 2, 0.0)
            levels[comparison.name] = np.maximum(guess * default_m(len(pairs)), rare)
            for gamma, level in enumerate(comparison.levels[::-1]):
                if level.match_share:
                    levels[comparison.name][gamma] = level.match_share * pairs[gamma]
        matches = ClassCounts(guess, levels)
        model = build_model(spec, matches, self._others(spec, matches))
        if not any(comparison.personal for comparison in spec.comparisons):
            return model
        return model.model_copy(update={"lookalikes": fit_lookalikes(model, matches, self._pairs)})

    def _maximise(self, model: Model, expected: Expected, last: bool = False) -> Model:
        spec, comparer = model.spec, self._census.comparer
        matches = expected.tally(spec)
        others = self._others(spec, matches)
        if self._known is None:
            matches = keep_personal(spec, matches if last else with_dissent(matches))
        else:
            gammas = comparer.by_name(comparer.gammas(*self._known))
            known = ClassCounts.of(spec, gammas, np.ones(len(self._known[0])))
            matches = ClassCounts(matches.pairs, known.levels)
        model = build_model(spec, matches, others)

        asked = self._spec.interactions
        ready = last or len(self._rounds) >= INDEPENDENT
        corrections = find_corrections(model, expected, self._agreeing, asked) if ready else ()
        interactions = tuple((each.first, each.second) for each in corrections)
        model = model.model_copy(
            update={
                "spec": spec.model_copy(update={"interactions": interactions}),
                "corrections": corrections,
                "unrivalled_bits": self._unrivalled(matches.pairs),
            }
        )
        if not any(comparison.personal for comparison in spec.comparisons):
            return model
        alike = find_lookalikes(self._scorer(model), self._agreeing.pooled, expected)
        return model.model_copy(update={"lookalikes": fit_lookalikes(model, alike, self._pairs)})

    def _others(self, spec: Spec, matches: ClassCounts) -> ClassCounts:
        """All pairs less the matches."""
        levels = {}
        for c, comparison in enumerate(spec.comparisons):
            census = self._census.of(c)
            least = np.maximum(LEAST_LEFT * census.pairs, census.unseen)
            levels[comparison.name] = np.maximum(
                census.pairs - matches.levels[comparison.name], least
            )
        return ClassCounts(max(self._pairs - matches.pairs, 0.0), levels)

    def _unrivalled(self, matches: float) -> float:
        """−log2 of the chance that both records of a pair would otherwise have no partner."""
        if not self._spec.has_rivals:
            return 0.0
        sizes = [source.size for source in self._records.sources]
        if self._spec.many_to_one is not None:
            many = ~self._spec.cardinality.singles(self._records)
            sizes = [sizes[int(many.argmax())] * (len(sizes) - 1)]
        elif len(sizes) != 2:
            sizes = [len(self._records) * max(len(sizes) - 1, 1) // 2] * 2
        unpaired = [max(1 - matches / max(size, 1), LEAST_UNPAIRED) for size in sizes]
        return -float(np.log2(unpaired).sum())

    def _degenerate(self) -> tuple[str, ...]:
        doubts, last = [], self._rounds[-1]
        if last.change > 4 * SETTLED and last.matches >= 20:
            doubts.append(
                f"Estimation did not settle: weights still moved by {last.change:.1f} bits in "
                f"round {len(self._rounds)}."
            )
        if last.matches > max(0.2 * self._pairs, len(self._records)):
            doubts.append(
                f"The fit is degenerate: it takes {last.matches / self._pairs:.0%} of all pairs "
                "for matches. The fields may not tell records apart."
            )
        return tuple(doubts)
