"""The expectation step: how many matches and look-alikes each pair of the sample stands for."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.engine.scoring.rivals import rival_bits
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import base_bits
from cutline.threads import in_order

PROPAGATED = 10
"""Rounds of belief propagation among rivals. Counts need fewer than a pair's own weight does."""
HEAVIEST = 1 / 2000
"""No drawn pair stands for more than this share of its class, lest one sway the fit."""


@dataclass(frozen=True, eq=False)
class Expected:
    """By row of the sample."""

    matches: Floats
    lookalikes: Floats
    branches: float
    bits: Floats
    """The log-2 odds of each sifted pair."""


def expect(scorer: Scorer, sample: TrainingPairs) -> Expected:
    model, pairs = scorer.model, sample.pairs
    bits, alike = in_order(
        lambda work: work(scorer, sample), (_odds, _alike), scorer.comparer.threads
    )
    chance = probability(model.spec.priors_used.sharpness * bits)
    heaviest = max(HEAVIEST * chance[: sample.sifted].sum(), 1.0)
    others = pairs.weight * (1 - chance)
    return Expected(
        np.minimum(pairs.weight * chance, heaviest),
        np.minimum(others * alike, max(HEAVIEST * _neighbours(model, sample), 1)),
        _branches(scorer, pairs, others, heaviest),
        bits[: sample.sifted],
    )


def _odds(scorer: Scorer, sample: TrainingPairs) -> Floats:
    model, pairs = scorer.model, sample.pairs
    weight = scorer.weigher.weights(pairs.left, pairs.right, pairs.gammas)
    if model.spec.has_rivals:
        sifted = Pairs(pairs.left, pairs.right, weight).take(slice(sample.sifted))
        weight[: sample.sifted] += rival_bits(scorer.records, sifted, model, PROPAGATED)
    return weight - model.even_odds


def _branches(scorer: Scorer, pairs: Pairs, others: Floats, heaviest: float) -> float:
    """How many of the non-matches are branches: as far as that class alone lowers their odds."""
    model = scorer.model
    if model.branches is None:
        return 0.0
    with_them, without = (
        scorer.weigher.with_model(each).weights(pairs.left, pairs.right, pairs.gammas)
        for each in (model.with_only(branches=model.branches), model.with_only())
    )
    return float(np.minimum(others * (1 - np.exp2(with_them - without)), heaviest).sum())


def _alike(scorer: Scorer, sample: TrainingPairs) -> Floats:
    """The chance that a non-match is a look-alike: its weight on what is not personal decides."""
    model, pairs = scorer.model, sample.pairs
    if model.lookalikes is None:
        return np.zeros(len(pairs))
    hidden = {c.name: np.full(len(pairs), -1) for c in model.spec.comparisons if c.personal}
    plain = scorer.weigher.with_model(model.with_only())
    shared = plain.weights(pairs.left, pairs.right, pairs.gammas | hidden) - base_bits(model)
    return probability(shared + np.log2(_neighbours(model, sample) / max(sample.total, 1)))


def _neighbours(model: Model, sample: TrainingPairs) -> float:
    return model.spec.priors_used.neighbours * sample.records
