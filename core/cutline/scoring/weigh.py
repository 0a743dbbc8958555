"""The weight of a pair, term by term. Every score and every waterfall comes from here.

weight = prior + Σ (log2(m/u) + frequency adjustment) + Σ two-way corrections

Where the model has look-alikes, the pair must also be likelier a match than one of those: the odds
against it are the sum of the two, which adds one last term that is never positive.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.model.frequency import Adjustment
from cutline.model.model import Correction, Model

Gammas = Mapping[str, Ints]
LOOKALIKES = "look-alikes"


def level_bits(model: Model, comparison: str) -> Floats:
    """Weights by gamma. The last entry, which a missing value's -1 reads, is 0."""
    return np.array([*(fit.weight for fit in model.levels[comparison]), 0.0])


def correction_name(correction: Correction) -> str:
    return f"{correction.first} × {correction.second}"


def base_bits(model: Model) -> float:
    return model.prior_bits if model.spec.weight_includes_prior else 0.0


@dataclass(frozen=True, eq=False)
class Weigher:
    """A model, with the frequency adjustments of one snapshot."""

    model: Model
    adjustments: Sequence[Adjustment] = ()

    def weights(self, left: Ints, right: Ints, gammas: Gammas) -> Floats:
        total = self.plain(left, right, gammas)
        return total - np.logaddexp2(0.0, self.lookalike_bits(total, gammas))

    def terms(self, left: Ints, right: Ints, gammas: Gammas) -> dict[str, Floats]:
        """The bits of each comparison, of each correction, and of the look-alikes."""
        terms = dict(self._evidence(left, right, gammas))
        if self.model.lookalikes is not None:
            terms[LOOKALIKES] = self.weights(left, right, gammas) - self.plain(left, right, gammas)
        return terms

    def plain(self, left: Ints, right: Ints, gammas: Gammas) -> Floats:
        """The weights against unrelated pairs alone."""
        total = np.full(len(left), base_bits(self.model))
        for _, bits in self._evidence(left, right, gammas):
            total += bits
        return total

    def lookalike_bits(self, plain: Floats, gammas: Gammas) -> Floats:
        """The log-2 odds that each pair is a look-alike rather than unrelated."""
        model, lookalikes = self.model, self.model.lookalikes
        if lookalikes is None:
            return np.full(len(plain), -np.inf)
        bits = plain + (np.log2(lookalikes.share) - base_bits(model))
        for name, h in lookalikes.levels.items():
            m = [fit.m.value for fit in model.levels[name]]
            bits += np.append(np.log2(np.divide(h, m)), 0.0).take(gammas[name])
        return np.asarray(bits)

    def _evidence(self, left: Ints, right: Ints, gammas: Gammas) -> Iterator[tuple[str, Floats]]:
        for comparison in self.model.spec.comparisons:
            name, gamma = comparison.name, gammas[comparison.name]
            bits = level_bits(self.model, name).take(gamma)
            for adjustment in self.adjustments:
                if adjustment.comparison == name:
                    rows = np.flatnonzero(gamma == adjustment.gamma)
                    bits[rows] += adjustment.of(left[rows], right[rows])
            yield name, bits
        for correction in self.model.corrections:
            table = np.pad(np.array(correction.bits), (0, 1))
            bits = table[gammas[correction.first], gammas[correction.second]]
            yield correction_name(correction), bits


def weigh_gammas(model: Model, gammas: Gammas) -> Floats:
    """Weights from levels alone, with no frequency adjustment."""
    unused = np.zeros(len(next(iter(gammas.values()))), np.int8)
    return Weigher(model).weights(unused, unused, gammas)
