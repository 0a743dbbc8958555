"""The expectation step: how many matches and look-alikes each pair of the sample stands for."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cutline.arrays import Floats
from cutline.engine.entities.grouping import find_entities
from cutline.engine.estimation.sample import TrainingPairs
from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.engine.scoring.rivals import rival_bits
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import Gammas, Weigher, base_bits
from cutline.records.records import Records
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
    model, pairs, weigher = scorer.model, sample.pairs, sample.weigher_like(scorer.weigher)
    parts: list[Callable[[Weigher, TrainingPairs], Floats]]
    parts = [_branching, partial(_odds, scorer.records), _alike]
    branching, bits, alike = in_order(lambda p: p(weigher, sample), parts, scorer.comparer.threads)
    chance = probability(model.spec.priors_used.sharpness * bits)
    heaviest = _heaviest(chance[: sample.sifted].sum())
    others = pairs.weight * (1 - chance)
    return Expected(
        np.minimum(pairs.weight * chance, heaviest),
        np.minimum(others * alike, _heaviest(_neighbours(model, sample))),
        float(np.minimum(others * branching, heaviest).sum()),
        bits[: sample.sifted],
    )


def with_joined(scorer: Scorer, sample: TrainingPairs, expected: Expected) -> Expected:
    """A pair that weighs little may be joined through other records. Such pairs show how far a
    match can disagree, which the pairs that stand by themselves never could."""
    pairs, model = sample.pairs, scorer.model
    sides = pairs.left[: sample.sifted], pairs.right[: sample.sifted]
    sifted = Pairs(*sides, expected.bits + model.even_odds)
    entities = find_entities(scorer.records, model, sifted.sorted(), model.even_odds)
    share = model.spec.priors_used.joined * entities.together(pairs.left, pairs.right)
    whole = np.minimum(pairs.weight, _heaviest(expected.matches.sum()))
    matches = expected.matches + share * (whole - expected.matches)
    return replace(expected, matches=matches, lookalikes=(1 - share) * expected.lookalikes)


def _heaviest(pairs: float) -> float:
    """The most that one drawn pair stands for, in a class of so many."""
    return max(HEAVIEST * pairs, 1.0)


def _weigh(weigher: Weigher, model: Model, gammas: Gammas) -> Floats:
    rows = np.arange(len(weigher.rarity.codes), dtype=np.int32)
    return weigher.with_model(model).weights(rows, rows, gammas)


def _odds(records: Records, weigher: Weigher, sample: TrainingPairs) -> Floats:
    model, pairs = weigher.model, sample.pairs
    weight = _weigh(weigher, model, pairs.gammas)
    if model.spec.has_rivals:
        sifted = Pairs(pairs.left, pairs.right, weight).take(slice(sample.sifted))
        weight[: sample.sifted] += rival_bits(records, sifted, model, PROPAGATED)
    return weight - model.even_odds


def _branching(weigher: Weigher, sample: TrainingPairs) -> Floats:
    """The chance that a non-match is two branches: as far as that class alone lowers its odds."""
    model, pairs = weigher.model, sample.pairs
    if model.branches is None:
        return np.zeros(len(pairs))
    with_them, without = (
        _weigh(weigher, each, pairs.gammas)
        for each in (model.with_only(branches=model.branches), model.with_only())
    )
    return 1 - np.exp2(with_them - without)


def _alike(weigher: Weigher, sample: TrainingPairs) -> Floats:
    """The chance that a non-match is a look-alike: its weight on what is not personal decides."""
    model, pairs = weigher.model, sample.pairs
    if model.lookalikes is None:
        return np.zeros(len(pairs))
    hidden = {c.name: np.full(len(pairs), -1) for c in model.spec.comparisons if c.personal}
    shared = _weigh(weigher, model.with_only(), pairs.gammas | hidden) - base_bits(model)
    return probability(shared + np.log2(_neighbours(model, sample) / max(sample.total, 1)))


def _neighbours(model: Model, sample: TrainingPairs) -> float:
    return model.spec.priors_used.neighbours * sample.records
