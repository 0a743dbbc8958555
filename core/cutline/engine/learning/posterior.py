"""Bayesian logistic regression about the unsupervised weights, for reviewers who sometimes slip.

P(verdict is match) = ε + (1 − 2ε) · logistic₂((weight + features · β) / T), with β ~ N(0, τ²).

T is how far the weights overstate their odds, and τ how wrong they are. Neither is known, so the
fits for a grid of both are averaged by their evidence (Laplace's approximation). While the verdicts
agree with the unsupervised model, the evidence favours a small τ, and little changes.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from cutline.arrays import Bools, Floats
from cutline.engine.scoring.pairs import probability

SLIPS = 0.015
TEMPERATURES = (0.7, 1.5, 3.0)
SPREADS = (0.3, 1.0, 2.5, 6.0)
ROUNDS = 12
_LN2 = np.log(2)


@dataclass(frozen=True, eq=False)
class Posterior:
    """The coefficients in bits: their mean, and the covariance of the likeliest fit."""

    mean: Floats
    covariance: Floats
    temperature: float
    spread: float
    evidence: float = 0.0
    conviction: float = 0.0
    """From 0 to 1, how firmly the verdicts refute the least spread, and so call for change."""

    def without_last(self) -> "Posterior":
        return replace(self, mean=self.mean[:-1], covariance=self.covariance[:-1, :-1])

    def variance(self, features: Floats) -> Floats:
        return np.asarray(((features @ self.covariance) * features).sum(axis=1))

    def chance(self, weight: Floats, variance: Floats | float = 0.0) -> Floats:
        """Of a match at a learned weight, allowing for that weight's own variance."""
        return probability(weight / np.sqrt(self.temperature**2 + np.pi / 8 * _LN2**2 * variance))

    def expected_f1(self, weights: Floats) -> float:
        """Of accepting the pairs at even odds, among those that are not far below them."""
        chance = self.chance(weights[weights > -4 * self.temperature])
        linked = chance[chance >= 0.5]
        return float((2 * linked.sum() + 1) / (len(linked) + chance.sum() + 1))

    def information(self, weight: Floats) -> Floats:
        """What a verdict at each learned weight adds to the precision of that weight."""
        return _score(weight, np.zeros(len(weight), bool), self.temperature)[2]

    def wrong(self, features: Floats, weight: Floats, is_match: Bools) -> Floats:
        """The chance that each verdict is a slip, as the others would judge it."""
        _, slope, information = _score(weight, is_match, self.temperature)
        variance = self.variance(features)
        variance = variance / np.maximum(1 - information * variance, 0.05)
        match = self.chance(weight - variance * slope, variance)
        other = np.where(is_match, 1 - match, match)
        return np.asarray(SLIPS * other / (SLIPS * other + (1 - SLIPS) * (1 - other)))


def fit_posterior(features: Floats, weight: Floats, is_match: Bools, least: Floats) -> Posterior:
    """`weight` is each judged pair's unsupervised weight. No coefficient falls under `least`."""
    if not len(weight):
        size = features.shape[1]
        return Posterior(
            np.zeros(size), np.eye(size) * SPREADS[2] ** 2, TEMPERATURES[1], SPREADS[2]
        )
    # With fewer verdicts than features, the fit lies in the space that their features span.
    axes = np.linalg.qr(features.T)[0] if len(weight) < len(least) else np.eye(len(least))
    reduced = features @ axes
    fits = [_fit(reduced, weight, is_match, *each) for each in product(TEMPERATURES, SPREADS)]
    evidence = np.array([each.evidence for each in fits])
    shares, best = np.exp(evidence - evidence.max()), fits[evidence.argmax()]
    mean = axes @ np.average([each.mean for each in fits], axis=0, weights=shares)
    spread = max(best.spread, SPREADS[1])
    information = best.information(weight + features @ mean)
    covariance = np.linalg.inv(_precision(features, information, spread))
    if (low := mean < least).any():
        inner = covariance[np.ix_(low, low)]
        mean = mean + covariance[:, low] @ np.linalg.solve(inner, (least - mean)[low])
    conviction = 1 - shares[:: len(SPREADS)].max()
    return replace(best, mean=np.maximum(mean, least), covariance=covariance, conviction=conviction)


def _fit(
    features: Floats, weight: Floats, is_match: Bools, temperature: float, spread: float
) -> Posterior:
    """Fisher scoring, with each step halved until it helps."""

    def objective(at: Floats) -> float:
        fit = _score(weight + features @ at, is_match, temperature)[0]
        return float(fit.sum() - at @ at / (2 * spread**2))

    mean = np.zeros(features.shape[1])
    for _ in range(ROUNDS):
        _, slope, information = _score(weight + features @ mean, is_match, temperature)
        precision = _precision(features, information, spread)
        step, before = (
            np.linalg.solve(precision, features.T @ slope - mean / spread**2),
            objective(mean),
        )
        step = next(
            (s for k in range(8) if objective(mean + (s := step / 2**k)) > before), 0 * step
        )
        mean = mean + step
        if objective(mean) - before < 0.02:
            break
    volume = np.linalg.slogdet(precision * spread**2)[1] / 2
    return Posterior(mean, np.zeros((0, 0)), temperature, spread, objective(mean) - volume)


def _precision(features: Floats, information: Floats, spread: float) -> Floats:
    scaled = features * np.sqrt(information)[:, None]
    return np.asarray(scaled.T @ scaled + np.eye(features.shape[1]) / spread**2)


def _score(weight: Floats, is_match: Bools, temperature: float) -> tuple[Floats, Floats, Floats]:
    """Each verdict's log-likelihood, its slope by the weight, and its Fisher information."""
    match = probability(weight / temperature)
    said = SLIPS + (1 - 2 * SLIPS) * match
    rise = (1 - 2 * SLIPS) * match * (1 - match) * _LN2 / temperature
    variance = said * (1 - said)
    fit = np.log(np.where(is_match, said, 1 - said))
    return fit, (is_match - said) * rise / variance, rise**2 / variance
