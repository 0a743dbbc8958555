"""The expectation step: how many matches and look-alikes each pair of the sample stands for."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.engine.estimation.sample import Sample
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.engine.scoring.rivals import with_rivals
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import base_bits

HEAVIEST = 1 / 2000
"""No drawn pair stands for more than this share of the matches, lest one sway the fit."""


@dataclass(frozen=True, eq=False)
class Expected:
    """By row of the sample."""

    matches: Floats
    lookalikes: Floats
    accepted: int
    """How many of the sifted pairs are at even odds or better."""


def expect(scorer: Scorer, sample: Sample) -> Expected:
    model, pairs = scorer.model, sample.pairs
    weight = scorer.weigher.weights(pairs.left, pairs.right, pairs.gammas)
    sifted = Pairs(pairs.left, pairs.right, weight).take(slice(sample.sifted))
    weight[: sample.sifted] = with_rivals(scorer.records, sifted, model).weight
    chance = probability(weight - model.even_odds)
    heaviest = max(HEAVIEST * chance[: sample.sifted].sum(), 1.0)
    return Expected(
        np.minimum(pairs.weight * chance, heaviest),
        pairs.weight * (1 - chance) * _alike(scorer, sample),
        int((chance[: sample.sifted] >= 0.5).sum()),
    )


def _alike(scorer: Scorer, sample: Sample) -> Floats | float:
    """The chance that a non-match is a look-alike: its weight on what is not personal decides."""
    model, pairs = scorer.model, sample.pairs
    if model.lookalikes is None:
        return 0.0
    hidden = {c.name: np.full(len(pairs), -1) for c in model.spec.comparisons if c.personal}
    plain = scorer.weigher.with_model(model.model_copy(update={"lookalikes": None, "twins": None}))
    shared = plain.weights(pairs.left, pairs.right, pairs.gammas | hidden) - base_bits(model)
    expected = model.spec.priors_used.neighbours * sample.records
    return probability(shared + np.log2(expected / max(sample.total, 1)))
