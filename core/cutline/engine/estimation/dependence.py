"""Two-way corrections for comparisons that are not independent.

For levels a and b of two comparisons, the correction is

    log2( m(a, b) / (m(a)·m(b)) ) − log2( u(a, b) / (u(a)·u(b)) ).

Each ratio is drawn towards its prior when few pairs support it. Corrections that estimation adds by
itself form a forest (Chow and Liu, 1968), so no dependence counts twice.
"""

from itertools import combinations

import numpy as np

from cutline.arrays import Floats
from cutline.engine.estimation.expectation import Expected
from cutline.engine.estimation.parameters import agreeing_m, default_m, shares
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.estimation.tallies import ClassCounts, CrossCounts
from cutline.engine.model.model import Correction, Model
from cutline.engine.model.revise import TINY
from cutline.records.meanings import is_place

TELLING = 4.0
"""The bits that a typical match must have without two comparisons, for them to be corrected."""


def find_corrections(
    model: Model, sample: TrainingPairs, expected: Expected, lead: str | None
) -> tuple[Correction, ...]:
    """The corrections that the spec asks for and, if it is to be refined, the strong ones.

    The matches of a `lead` are stated, so whatever else goes with it can be told from them.
    """
    spec = model.spec
    if not (spec.interactions or spec.refine):
        return ()
    dependence = _Dependence(model, sample, expected)
    chosen = [dependence.correct(*pair)[1] for pair in spec.interactions]
    if spec.refine:
        # The more telling comparison comes first, and explains the other.
        names = sorted(model.levels, key=lambda name: model.levels[name][-1].u.value)
        told = [two for two in combinations(names, 2) if lead in two or dependence.is_told(*two)]
        found = [dependence.correct(*two) for two in told]
        found.sort(key=lambda each: -each[0])
        strong = [each for bits, each in found if bits >= spec.priors_used.dependence]
        trees = {name: {name} for name in names}
        for correction in chosen + strong:
            if correction.second not in trees[correction.first]:
                joined = trees[correction.first] | trees[correction.second]
                trees.update(dict.fromkeys(joined, joined))
                chosen += [] if correction in chosen else [correction]
    return tuple(chosen)


class _Dependence:
    """How each two comparisons go together, among matches and among non-matches."""

    def __init__(self, model: Model, sample: TrainingPairs, expected: Expected) -> None:
        spec, patterns = model.spec, sample.patterns
        self._sample, self._priors = sample, spec.priors_used
        self._u = {name: shares(model, name)[1] for name in model.levels}
        self._agreeing = {name: agreeing_m(u, self._priors) for name, u in self._u.items()}
        self._default = {name: default_m(u, self._priors) for name, u in self._u.items()}
        self._personal = {c.name for c in spec.comparisons if c.personal}
        origins = model.origins
        self._by_origin = {origins.comparison, *origins.explained} if origins else set()
        self._has_rivals = spec.has_rivals
        self._places = {c.name for c in spec.comparisons if is_place(spec.field(c.subject))}
        self._found = float(expected.matches.sum())
        found = ClassCounts.of(spec, patterns.gammas, patterns.sums(expected.matches))
        self._evidence = {
            name: (found.levels[name] + self._default[name])
            @ [f.weight for f in fits]
            / (found.pairs + 1)
            for name, fits in model.levels.items()
        }
        self._matches = CrossCounts(spec, patterns, expected.matches)
        # A match that is still to be found would pass for dependence, and so hide more matches.
        others = sample.pairs.weight - (1 + self._priors.unfound) * expected.matches
        self._sifted = CrossCounts(spec, patterns, others[: sample.sifted])
        self._others = CrossCounts(spec, patterns, others)

    def correct(self, first: str, second: str) -> tuple[float, Correction]:
        """The correction, and how far it moves a typical match and a typical non-match."""
        # Frequencies within origins have already allowed for the dependence of names and origin.
        among_others = self._among_others(first, second) * (not {first, second} <= self._by_origin)
        absorbed = 1 - np.exp2(-among_others.clip(0))
        one_place = {first, second} <= self._places
        tied = max(absorbed[-1, -1] ** 2, one_place * (1 - self._priors.changed))
        among_matches = self._among_matches(first, second, tied)
        correction = Correction(
            first=first,
            second=second,
            bits=(among_matches - among_others).round(6).tolist(),
            absorbed=absorbed.round(6).tolist(),
            among_matches=among_matches.round(6).tolist(),
        )
        # Without matches to go by, what counts is how far full agreement is overstated.
        typical, pairs = self._matches.between(first, second).copy(), self._priors.pairs
        others = self._others.between(first, second) / max(self._sample.total, 1)
        filled = others.sum()
        typical[-1, -1] += pairs * filled
        moved = (typical * (among_matches + among_others)).sum() / (self._found + pairs)
        moved += (others * among_others).sum()
        return float(moved) + one_place * filled * self._priors.dependence * 2, correction

    def is_told(self, first: str, second: str) -> bool:
        """Whether rivals or other comparisons can tell these two's dependence from matches."""
        others = sum(bits for name, bits in self._evidence.items() if name not in (first, second))
        return self._has_rivals or bool(others >= TELLING)

    def _among_matches(self, first: str, second: str, tied: float) -> Floats:
        """By the prior, two fields change together as far as they are `tied` among non-matches.

        So someone who has moved pays once for street, town and postcode, and can be found.
        """
        priors, seen = self._priors, self._matches.between(first, second)
        together = priors.changed * np.outer(self._u[first], self._u[second])
        together += (1 - priors.changed) * np.outer(self._agreeing[first], self._agreeing[second])
        prior = tied * together + (1 - tied) * np.outer(self._default[first], self._default[second])
        prior *= priors.pairs + priors.unfound * seen.sum()
        apart = _independent(seen + prior) + TINY
        usual = (_independent(seen) + prior + TINY) / apart
        return np.asarray(np.log2((seen + prior + priors.pairs) / (apart + priors.pairs / usual)))

    def _among_others(self, first: str, second: str) -> Floats:
        """log2 of how much commoner each two levels are together than if they were independent."""
        rates, u = self._sample.rates, (self._u[first], self._u[second])
        seen, sifted = (
            each.between(first, second).clip(0) for each in (self._others, self._sifted)
        )
        apart = np.outer(*u) * seen.sum()
        rate = np.full(seen.shape, rates[None])
        rate[-1, :] += rates.get(first, 0.0)
        rate[:, -1] += rates.get(second, 0.0)
        rate = rate.clip(max=1)
        # A personal comparison is independent, unless more pairs deny it than could be matches.
        firm = self._found + self._priors.matches * self._sample.records
        firm *= bool(self._personal & {first, second})
        least = self._ratio(sifted + firm, apart + firm, 1.0)

        def ratio(usual: Floats | float) -> Floats:
            drawn = self._ratio((seen + firm) * rate, (apart + firm) * rate, usual)
            return np.where(least > 1, np.maximum(drawn, least), drawn)

        # Few drawn pairs agree nearly, so near agreement is taken to behave like full agreement.
        usual = np.ones_like(seen)
        most = 1 / np.maximum.outer(*u)[1:, 1:]
        usual[1:, 1:] = np.clip(ratio(1.0)[-1, -1], 1, most)
        usual[-1, -1] = 1
        # Nor does a dependence that looser agreement shows vanish for closer agreement.
        shown = self._ratio((seen - self._found).clip(0) * rate, apart * rate, 1.0)[1:, 1:]
        shown = np.maximum.accumulate(np.maximum.accumulate(shown, 0), 1)
        usual[1:, 1:] = np.maximum(usual[1:, 1:], np.minimum(shown, most))
        return np.asarray(np.log2(ratio(usual)))

    def _ratio(self, seen: Floats, expected: Floats, usual: Floats | float) -> Floats:
        """The prior has a long tail: it counts for less, the more pairs have been seen."""
        support = self._priors.pairs**2 / (self._priors.pairs + seen)
        return np.asarray((seen + support) / (expected + support / usual))


def _independent(counts: Floats) -> Floats:
    """A table with the same margins, and no dependence."""
    return np.asarray(np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), TINY))
