"""Estimating m, u and the prior from unlabelled records.

u comes from a census of all pairs. m and the prior come from EM in which the expected matches are
the pairs inside entities, not every pair that looks alike: a few fields that agree by coincidence
cannot then pull the model after them. It starts from a low prior and works up.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.blocking.blocks import all_pairs
from cutline.blocking.choose import RuleChooser
from cutline.entities.grouping import find_entities
from cutline.errors import InputError
from cutline.estimation.interactions import find_corrections
from cutline.estimation.lookalikes import fit_lookalikes, keep_personal
from cutline.estimation.parameters import Tally, build_model, find_doubts, largest_change
from cutline.model.census import Census
from cutline.model.fixed import fixed_model, is_fixed
from cutline.model.model import Model, Round
from cutline.model.spec import Spec
from cutline.progress import Progress, silent
from cutline.records.records import Records
from cutline.scoring.pairs import Pairs, probability
from cutline.scoring.rivals import with_rivals
from cutline.scoring.scorer import Scorer, prepare

STAGES = 2
ROUNDS = 8
"""Rounds of EM on the pairs of one stage, before candidates are scored afresh."""
SETTLED = 0.03
COUNTED = 100_000
"""The most matches that m is counted from."""
FLOOR = -10.0
KEEP = 0.05
SOFT = True


@dataclass(frozen=True, eq=False)
class Matches:
    """Pairs, each standing for an expected number of matches."""

    pairs: Pairs
    weights: Floats
    lookalikes: Tally


def fit(
    records: Records,
    spec: Spec,
    matches: tuple[Ints, Ints] | None = None,
    progress: Progress = silent,
) -> Model:
    """The model of a spec. Known `matches` settle m; the rest is estimated as without them."""
    return Estimator(records, spec, None, progress).run(matches).model


class Estimator:
    """Fits one spec to one snapshot."""

    def __init__(
        self, records: Records, spec: Spec, threads: int | None = None, progress: Progress = silent
    ) -> None:
        if not spec.comparisons:
            raise InputError("The spec has no comparisons. Add one for each field to compare.")
        self._records, self._spec, self._progress = records, spec, progress
        self._pairs = all_pairs(records, spec.within_sources)
        progress("Preparing values", 0.0)
        self._census: Census = prepare(records, spec, threads)
        fields = list(dict.fromkeys(name for c in spec.comparisons for name in c.fields))
        values = self._census.comparer.values
        self._chooser = RuleChooser(values, fields, spec.within_sources, spec.seed)

    def run(self, known: tuple[Ints, Ints] | None = None) -> Scorer:
        """A scorer for the fitted model."""
        spec = self._blocked(None)
        if is_fixed(spec) and not spec.interactions:
            return self._scorer(fixed_model(spec))
        for c in range(len(spec.comparisons)):
            self._progress("Counting chance agreement", c / len(spec.comparisons))
            self._census.of(c)
        model, rounds = self._start(spec), list[Round]()
        for stage in range(STAGES):
            scorer = self._scorer(model)
            plain = self._scorer(model.model_copy(update={"lookalikes": None}))
            pairs = plain.sift(FLOOR + model.even_odds, self._stage(stage)).pairs
            for step in range(ROUNDS):
                self._progress("Estimating m and u", (stage + 0.5 + step / ROUNDS / 2) / STAGES)
                matches = self._expect(scorer, pairs)
                before, model = model, self._maximise(model, matches, known)
                change = largest_change(before, model)
                rounds.append(Round(matches=matches.weights.sum(), change=change))
                scorer = self._scorer(model)
                if change < SETTLED:
                    break
            sure = matches.weights > 0.5 * matches.weights.max(initial=0)
            spec = self._blocked((matches.pairs.left[sure], matches.pairs.right[sure]))
            corrections = find_corrections(scorer, matches.pairs, matches.weights, self._entities)
            interactions = tuple((c.first, c.second) for c in corrections)
            spec = spec.model_copy(update={"interactions": interactions})
            model = model.model_copy(update={"spec": spec, "corrections": corrections})
        doubts = find_doubts(model) + self._degenerate(rounds)
        return self._scorer(model.model_copy(update={"rounds": tuple(rounds), "doubts": doubts}))

    def _stage(self, stage: int) -> Progress:
        return lambda step, share: self._progress(
            "Estimating m and u", (stage + share / 2) / STAGES
        )

    def _scorer(self, model: Model) -> Scorer:
        return Scorer(self._records, model, self._census)

    def _blocked(self, matches: tuple[Ints, Ints] | None) -> Spec:
        blocking = self._spec.blocking or self._chooser.choose(matches)
        return self._spec.model_copy(update={"blocking": blocking})

    def _start(self, spec: Spec) -> Model:
        """Default m, and a prior of one match for every ten records."""
        nothing = {c.name: np.zeros(len(c.levels)) for c in spec.comparisons}
        matches = Tally(min(len(self._records) / 10, self._pairs / 10), nothing)
        model = build_model(spec, matches, self._others(matches))
        if not any(comparison.personal for comparison in spec.comparisons):
            return model
        return model.model_copy(update={"lookalikes": fit_lookalikes(model, matches, self._pairs)})

    def _expect(self, scorer: Scorer, sifted: Pairs) -> Matches:
        model, rng = scorer.model, np.random.default_rng(self._spec.seed)
        plain = scorer.weigher.plain(sifted.left, sifted.right, sifted.gammas)
        alike = scorer.weigher.lookalike_bits(plain, sifted.gammas)
        weight = plain - np.logaddexp2(0.0, alike)
        pairs = with_rivals(self._records, Pairs(sifted.left, sifted.right, weight), model)
        rows = np.flatnonzero(pairs.weight >= model.even_odds - 7)
        rows = rows[np.argsort(pairs.weight[rows], kind="stable")]
        pairs = pairs.take(rows)
        entities = self._entities = find_entities(self._records, model, pairs, model.even_odds)
        size = entities.sizes[entities.labels]

        # Two records have only their own pair to go on, so it counts by its probability.
        alone = (size[pairs.left] == 1) & (size[pairs.right] == 1) & SOFT
        alone |= (size[pairs.left] == 2) & entities.together(pairs.left, pairs.right)
        if model.spec.one_to_one and model.spec.rivals:
            alone[:] = True
            size = np.ones_like(size)
        chances = probability(pairs.weight[alone] - model.even_odds)
        larger = entities.pairs(self._records, model.spec.within_sources, size > 2)
        left, right = larger.sample(COUNTED, rng)
        single = sifted.take(rows[alone])
        unmatched = 1.0 - entities.together(sifted.left, sifted.right)
        unmatched[rows[alone]] = 1 - chances
        return Matches(
            Pairs.join([single, scorer.score_pairs(left, right)]),
            np.append(chances, np.full(len(left), larger.size / max(len(left), 1))),
            Tally.of(model.spec, sifted.gammas, unmatched * probability(alike)),
        )

    def _maximise(self, model: Model, matches: Matches, known: tuple[Ints, Ints] | None) -> Model:
        spec, comparer = model.spec, self._census.comparer
        tally = Tally.of(spec, matches.pairs.gammas, matches.weights)
        others = self._others(tally)
        if known is not None:
            gammas = comparer.by_name(comparer.gammas(*known))
            tally = Tally(tally.pairs, Tally.of(spec, gammas, np.ones(len(known[0]))).levels)
        update = {
            "corrections": model.corrections,
            "unrivalled_bits": self._unrivalled(tally.pairs),
        }
        fitted = build_model(spec, keep_personal(model, tally), others)
        if model.lookalikes is not None:
            update["lookalikes"] = fit_lookalikes(fitted, matches.lookalikes, self._pairs)
        return fitted.model_copy(update=update)

    def _others(self, matches: Tally) -> Tally:
        """All pairs less the matches. A level keeps a little, in case some of those are wrong."""
        levels = {}
        for c, comparison in enumerate(self._spec.comparisons):
            census = self._census.of(c)
            unseen = (census.resolution - 1) / 2
            rest = census.pairs - matches.levels[comparison.name]
            levels[comparison.name] = np.maximum(rest, np.maximum(KEEP * census.pairs, unseen))
        return Tally(self._pairs - matches.pairs, levels)

    def _unrivalled(self, matches: float) -> float:
        """−log2 of the chance that both records of a pair would otherwise have no partner."""
        if not (self._spec.one_to_one and self._spec.rivals):
            return 0.0
        sizes = sorted(source.size for source in self._records.sources)
        if len(sizes) != 2:
            sizes = [len(self._records) * max(len(sizes) - 1, 1) // 2] * 2
        return -float(sum(np.log2(max(1 - matches / max(size, 1), 0.02)) for size in sizes))

    def _degenerate(self, rounds: list[Round]) -> tuple[str, ...]:
        doubts = []
        if rounds[-1].change > 5 * SETTLED:
            doubts.append(
                f"Estimation did not settle: weights still moved by {rounds[-1].change:.1f} bits "
                f"in round {len(rounds)}."
            )
        if rounds[-1].matches > max(0.2 * self._pairs, len(self._records)):
            doubts.append(
                f"The fit is degenerate: it takes {rounds[-1].matches / self._pairs:.0%} of all "
                "pairs for matches. The fields may not tell records apart."
            )
        return tuple(doubts)
