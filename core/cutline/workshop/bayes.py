"""Bayes' rule for one piece of evidence: P(match) = λm / (λm + (1−λ)u), where λ is the prior."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import floor, log2, log10, prod

from cutline.engine.model.model import Model


@dataclass(frozen=True)
class Bayes:
    """The share of all pairs that match, and the chance of the evidence in each class."""

    prior: float
    m: float
    u: float

    @classmethod
    def of_pattern(cls, model: Model, gammas: Mapping[str, int]) -> "Bayes":
        """The evidence of one level in each of some comparisons. A missing value is none."""
        fits = [model.levels[name][gamma] for name, gamma in gammas.items() if gamma >= 0]
        return cls(
            prior=0.5 if model.prior is None else model.prior.value,
            m=prod(fit.m.value for fit in fits),
            u=prod(fit.u.value for fit in fits),
        )

    def with_weight(self, bits: float) -> "Bayes":
        """The evidence of a pair whose adjustments bring its weight, without the prior, to `bits`.

        They are charged to u, as far as it can stay a probability.
        """
        u = min(1.0, self.m / 2**bits)
        return Bayes(self.prior, u * 2**bits, u)

    def enlarged(self, factor: float) -> "Bayes":
        """With unshaded non-matches left out, until only 1 in `factor` non-matches remains.

        The prior odds and u both grow by the factor, so the posterior stays the same.
        """
        odds = factor * self.prior / (1 - self.prior)
        return Bayes(odds / (1 + odds), self.m, min(1.0, self.u * factor))

    @property
    def best_enlargement(self) -> float:
        """The power of ten that makes the matches easiest to see and keeps u a probability."""
        most = min((1 - self.prior) / self.prior, 1 / self.u)
        return float(10 ** max(0, floor(log10(most))))

    @property
    def weight(self) -> float:
        return log2(self.m / self.u)

    @property
    def prior_bits(self) -> float:
        return log2(self.prior / (1 - self.prior))

    @property
    def posterior(self) -> float:
        matches = self.prior * self.m
        return matches / (matches + (1 - self.prior) * self.u)
