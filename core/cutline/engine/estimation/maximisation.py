"""The maximisation step: the model that the expected counts and the priors make likeliest."""

import numpy as np

from cutline.arrays import Ints
from cutline.engine.estimation.dependence import find_corrections
from cutline.engine.estimation.expectation import Expected
from cutline.engine.estimation.indistinct import indistinct
from cutline.engine.estimation.lead import choosers, find_lead
from cutline.engine.estimation.lookalikes import (
    fit_branches,
    fit_lookalikes,
    fit_twins,
    unlike_twins,
)
from cutline.engine.estimation.parameters import build_model
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.estimation.start import starting_matches
from cutline.engine.estimation.tallies import ClassCounts
from cutline.engine.model.census import Census
from cutline.engine.model.model import Model, Origins
from cutline.spec.leads import Leads
from cutline.spec.spec import Spec


class Maximiser:
    """Builds the models of one spec. `known` matches settle m."""

    def __init__(
        self,
        spec: Spec,
        census: Census,
        sample: TrainingPairs,
        known: tuple[Ints, Ints] | None,
        origins: Origins | None,
    ) -> None:
        self._spec, self._census, self._sample = spec, census, sample
        self._records, self._known = census.comparer.values.records, None
        if known is not None:
            gammas = census.comparer.by_name(census.comparer.gammas(*known))
            self._known = ClassCounts.of(spec, gammas, np.ones(len(known[0])))
        self._origins = origins
        self._lead = find_lead(spec, census)
        self._has_lookalikes = any(comparison.personal for comparison in spec.comparisons)
        if self._lead and not spec.has_rivals:
            # Firms that share only a town or a trade are strangers.
            self._has_lookalikes &= Leads(spec, self._records).has_neighbours()
        self._start = starting_matches(spec, census, sample, self._lead)
        is_told = known is not None or spec.prior is not None
        self._failure = None if is_told else indistinct(spec, census, sample.total, sample.records)

    def start(self) -> Model:
        """As many look-alikes as matches, which agree as matches do on what is not personal."""
        nothing = {name: 0 * counts for name, counts in self._start.levels.items()}
        return self._build(
            self._start,
            ClassCounts(self._start.pairs, nothing),
            self._spec.priors_used.branches * self._start.pairs,
        )

    def maximise(self, sample: TrainingPairs, expected: Expected, corrected: bool) -> Model:
        spec, gammas, lead = self._spec, sample.patterns.gammas, self._lead
        expected = lead.capped(sample, expected) if lead else expected
        matches, lookalikes = map(sample.patterns.sums, (expected.matches, expected.lookalikes))
        found, alike = (ClassCounts.of(spec, gammas, each) for each in (matches, lookalikes))
        twins = unlike_twins(spec, gammas, lookalikes)
        found = lead.anchored(found) if lead else found
        model = self._build(found, alike, expected.branches, twins)
        if not corrected:
            return model
        corrections = find_corrections(model, sample, expected, lead.name if lead else None)
        return model.model_copy(update={"corrections": corrections})

    def _build(
        self, matches: ClassCounts, alike: ClassCounts, branches: float, twins: float = 0.0
    ) -> Model:
        if self._failure is not None:
            matches = ClassCounts(0.0, {name: 0 * each for name, each in matches.levels.items()})
        spec, total, others = self._spec, self._sample.total, self._others(matches)
        if self._known is None:
            model = build_model(spec, matches, others, counted=True)
        else:
            model = build_model(spec, ClassCounts(matches.pairs, self._known.levels), others)
        rest: dict[str, object] = {
            "unrivalled_bits": self._unrivalled(matches),
            "by_lot": True,
            "origins": self._origins,
            "doubts": (self._failure,) if self._failure else (),
        }
        if self._has_lookalikes:
            lookalikes = fit_lookalikes(model, alike, total)
            # Twins' records pair up as one person's do, and in one file as a record with itself.
            selves = spec.within_sources or len(self._records.sources) == 1
            people = matches.pairs + selves * self._sample.records / 2
            rest |= {
                "lookalikes": lookalikes,
                "twins": fit_twins(model, lookalikes, people, twins, total),
            }
            rest["branches"] = fit_branches(model, branches, total)
        return model.model_copy(update=rest)

    def _others(self, matches: ClassCounts) -> ClassCounts:
        """All pairs less the matches, of which some may be false."""
        levels, sure = {}, 1 - self._spec.priors_used.slips
        for c, comparison in enumerate(self._spec.comparisons):
            census = self._census.of(c)
            found = np.minimum(matches.levels[comparison.name], census.compared)
            levels[comparison.name] = np.maximum(census.compared - sure * found, census.unseen)
        return ClassCounts(max(self._sample.total - matches.pairs, 0.0), levels)

    def _unrivalled(self, matches: ClassCounts) -> float:
        """−log2 of the chance that the records of a pair would otherwise have no partner."""
        if not self._spec.has_rivals:
            return 0.0
        sizes = np.array(choosers(self._spec, self._records), float)
        paired = (1 - self._spec.priors_used.slips) * np.minimum(matches.pairs, sizes)
        return -float(np.log2(1 - paired / (sizes + 1)).sum())
