"""Estimating m, u and the prior from unlabelled records.

u comes from a census of all pairs. m and the prior come from EM in which the expected matches are
the pairs inside entities, not every pair that looks alike: a few fields that agree by coincidence
cannot then pull the model after them. EM starts from a low prior and runs in stages. Each scores
the candidates once and ends by choosing blocking rules and corrections from the matches found.
"""

from dataclasses import replace

import numpy as np

from cutline.arrays import Ints
from cutline.blocking.blocks import all_pairs
from cutline.blocking.choose import RuleChooser
from cutline.errors import InputError
from cutline.estimation.agreeing import AgreeingPairs
from cutline.estimation.expectation import Expected, expect
from cutline.estimation.interactions import find_corrections
from cutline.estimation.lookalikes import find_lookalikes, fit_lookalikes, keep_personal
from cutline.estimation.parameters import (
    Tally,
    build_model,
    find_doubts,
    largest_change,
    with_dissent,
    without_unseen,
)
from cutline.estimation.personal import with_personal
from cutline.model.fixed import fixed_model, is_fixed
from cutline.model.model import Model, Round
from cutline.model.spec import Spec
from cutline.progress import Progress, silent
from cutline.records.records import Records
from cutline.scoring.index import PairIndex
from cutline.scoring.scorer import Scorer, prepare

STAGES = (3, 10, 6, 6)
"""The most rounds of EM in each stage. The last two run only while matches keep turning up."""
GROWING = 1.1
SETTLED = 0.05
"""Bits by which the weight of a typical match may still move."""
FLOOR = -10.0
LEAST_LEFT = 0.05
"""Matches may take no more than the rest of a level's pairs, in case some are wrong."""
LEAST_UNPAIRED = 0.02


def fit(
    records: Records,
    spec: Spec,
    matches: tuple[Ints, Ints] | None = None,
    progress: Progress = silent,
) -> Model:
    """The model of a spec. Known `matches` settle m; the rest is estimated as without them."""
    return Estimator(records, spec, matches, None, progress).run().model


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
        self._rounds: list[Round] = []
        progress("Preparing values", 0.0)
        self._census = prepare(records, spec, threads)
        self._agreeing = AgreeingPairs(self._census.comparer, spec)
        fields = list(dict.fromkeys(name for c in spec.comparisons for name in c.fields))
        values = self._census.comparer.values
        self._chooser = RuleChooser(values, fields, spec.within_sources, spec.seed)

    def run(self) -> Scorer:
        """A scorer for the fitted model."""
        spec = self._blocked(self._spec, self._known)
        if is_fixed(spec) and not spec.interactions:
            return self._scorer(fixed_model(spec))
        spec = with_personal(spec)
        for c in range(len(spec.comparisons)):
            self._progress("Counting chance agreement", c / len(spec.comparisons))
            self._census.of(c)
        model = self._start(spec)
        for stage in range(len(STAGES)):
            found = self._rounds[-1].matches if self._rounds else 0.0
            model, expected = self._stage(stage, model)
            model = model.model_copy(update={"spec": self._blocked(model.spec, expected.likely)})
            if stage and self._rounds[-1].matches <= GROWING * found:
                break
        model = self._maximise(model, expected, last=True)
        if spec.refine:
            model = self._pruned(model, expected)
        rare = model.lookalikes and model.lookalikes.count < max(3, self._rounds[-1].matches / 200)
        final = {
            "lookalikes": None if rare else model.lookalikes,
            "rounds": tuple(self._rounds),
            "doubts": find_doubts(model) + self._degenerate(),
        }
        return self._scorer(model.model_copy(update=final))

    def _stage(self, stage: int, model: Model) -> tuple[Model, Expected]:
        def report(share: float) -> None:
            self._progress("Estimating m and u", 1 - (2 - share) / 2 ** (stage + 1))

        sifted = (
            self._scorer(model)
            .sift(FLOOR + model.even_odds, lambda _, share: report(share / 2))
            .pairs
        )
        index = PairIndex(sifted)
        for step in range(STAGES[stage]):
            report(0.5 + step / STAGES[stage] / 2)
            expected = expect(self._scorer(model), sifted, index)
            before, model = model, self._maximise(model, expected)
            change = largest_change(before, model)
            self._rounds.append(Round(matches=expected.matches.weight.sum(), change=change))
            if change < SETTLED:
                break
        return model, expected

    def _scorer(self, model: Model) -> Scorer:
        return Scorer(self._records, model, self._census)

    def _blocked(self, spec: Spec, matches: tuple[Ints, Ints] | None) -> Spec:
        blocking = self._spec.blocking or self._chooser.choose(matches)
        return spec.model_copy(update={"blocking": blocking})

    def _start(self, spec: Spec) -> Model:
        """Default m, and one match and one look-alike for every ten records."""
        nothing = {c.name: np.zeros(len(c.levels)) for c in spec.comparisons}
        matches = Tally(min(len(self._records), self._pairs) / 10, nothing)
        model = build_model(spec, matches, self._others(spec, matches))
        if not any(comparison.personal for comparison in spec.comparisons):
            return model
        return model.model_copy(update={"lookalikes": fit_lookalikes(model, matches, self._pairs)})

    def _maximise(self, model: Model, expected: Expected, last: bool = False) -> Model:
        spec, comparer = model.spec, self._census.comparer
        matches = Tally.of(spec, expected.matches.gammas, expected.matches.weight)
        others = self._others(spec, matches)
        if self._known is None:
            matches = keep_personal(spec, matches if last else with_dissent(matches))
        else:
            gammas = comparer.by_name(comparer.gammas(*self._known))
            known = Tally.of(spec, gammas, np.ones(len(self._known[0])))
            matches = Tally(matches.pairs, known.levels)
        model = build_model(spec, matches, others)

        asked = self._spec.interactions
        corrections = find_corrections(model, expected, self._agreeing, asked)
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
        alike = find_lookalikes(self._scorer(model), self._agreeing.pooled, expected.entities)
        return model.model_copy(update={"lookalikes": fit_lookalikes(model, alike, self._pairs)})

    def _pruned(self, model: Model, expected: Expected) -> Model:
        """Without the levels at which no match was seen."""
        comparisons = without_unseen(model)
        if comparisons == model.spec.comparisons:
            return model
        spec = model.spec.model_copy(update={"comparisons": comparisons})
        self._census = self._census.narrowed(comparisons)
        comparer, matches = self._census.comparer, expected.matches
        self._agreeing = AgreeingPairs(comparer, spec)
        gammas = comparer.by_name(comparer.gammas(matches.left, matches.right))
        expected = replace(expected, matches=replace(matches, gammas=gammas))
        return self._maximise(model.model_copy(update={"spec": spec}), expected, last=True)

    def _others(self, spec: Spec, matches: Tally) -> Tally:
        """All pairs less the matches."""
        levels = {}
        for c, comparison in enumerate(spec.comparisons):
            census = self._census.of(c)
            least = np.maximum(LEAST_LEFT * census.pairs, census.unseen)
            levels[comparison.name] = np.maximum(
                census.pairs - matches.levels[comparison.name], least
            )
        return Tally(max(self._pairs - matches.pairs, 0.0), levels)

    def _unrivalled(self, matches: float) -> float:
        """−log2 of the chance that both records of a pair would otherwise have no partner."""
        if not (self._spec.one_to_one and self._spec.rivals):
            return 0.0
        sizes = [source.size for source in self._records.sources]
        if len(sizes) != 2:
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
