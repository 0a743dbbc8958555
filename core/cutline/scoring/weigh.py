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
        total = np.full(len(left), base_bits(self.model))
        for _, bits in self.evidence(left, right, gammas):
            total += bits
        total += self.against_lookalikes(total, gammas)
        return total

    def terms(self, left: Ints, right: Ints, gammas: Gammas) -> dict[str, Floats]:
        """The bits of each comparison, of each correction, and of the look-alikes."""
        terms = dict(self.evidence(left, right, gammas))
        if self.model.lookalikes is not None:
            plain = sum(terms.values(), np.full(len(left), base_bits(self.model)))
            terms[LOOKALIKES] = self.against_lookalikes(plain, gammas)
        return terms

    def evidence(self, left: Ints, right: Ints, gammas: Gammas) -> Iterator[tuple[str, Floats]]:
        """The bits of each comparison, then of each correction."""
        rarity = {}
        for comparison in self.model.spec.comparisons:
            name, gamma = comparison.name, gammas[comparison.name]
            rarity[name] = np.zeros(len(gamma))
            for adjustment in self.adjustments:
                if adjustment.comparison == name:
                    rows = np.flatnonzero(gamma == adjustment.gamma)
                    rarity[name][rows] = adjustment.of(left[rows], right[rows])
            yield name, level_bits(self.model, name).take(gamma) + rarity[name]
        for correction in self.model.corrections:
            cells = gammas[correction.first], gammas[correction.second]
            bits = np.pad(correction.bits, (0, 1))[cells]
            if correction.absorbed:
                bits -= np.pad(correction.absorbed, (0, 1))[cells] * rarity[correction.second]
            yield correction_name(correction), bits

    def against_lookalikes(self, plain: Floats, gammas: Gammas) -> Floats:
        """What it costs pairs of weight `plain` that they might be look-alikes instead."""
        model, lookalikes = self.model, self.model.lookalikes
        if lookalikes is None:
            return np.zeros(len(plain))
        bits = plain + (np.log2(lookalikes.share) - base_bits(model))
        for name, h in lookalikes.levels.items():
            m = [fit.m.value for fit in model.levels[name]]
            bits += np.append(np.log2(np.divide(h, m)), 0.0).take(gammas[name])
        return np.asarray(-np.log2(1 + np.exp2(np.minimum(bits, 1000))))


def weigh_gammas(model: Model, gammas: Gammas) -> Floats:
    """Weights from levels alone, with no frequency adjustment."""
    unused = np.zeros(len(next(iter(gammas.values()))), np.int8)
    return Weigher(model).weights(unused, unused, gammas)
