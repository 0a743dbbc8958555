"""Classic EM over agreement patterns, for pairs that were compared elsewhere.

With no records to count, u comes from the given pairs too, and the prior is their share of matches.
"""

from collections.abc import Mapping

import numpy as np

from cutline.arrays import Ints
from cutline.engine.estimation.diagnosis import diagnosed
from cutline.engine.estimation.parameters import build_model, largest_change
from cutline.engine.estimation.tallies import ClassCounts, DistinctGammas
from cutline.engine.model.model import Model, Round
from cutline.engine.scoring.pairs import probability
from cutline.engine.scoring.weigh import weigh_gammas
from cutline.spec.spec import Spec

MAX_ROUNDS = 500
SETTLED = 1e-4


def fit_patterns(spec: Spec, gammas: Mapping[str, Ints]) -> Model:
    distinct = DistinctGammas({c.name: gammas[c.name] for c in spec.comparisons})
    patterns, counts = distinct.gammas, distinct.sums(np.ones(len(next(iter(gammas.values())))))
    nothing = ClassCounts.of(spec, patterns, np.zeros(len(counts)))
    start = ClassCounts(0.1 * counts.sum(), nothing.levels)
    model, rounds = build_model(spec, start, ClassCounts.of(spec, patterns, counts)), list[Round]()
    while len(rounds) < MAX_ROUNDS and not (rounds and rounds[-1].change < SETTLED):
        matches = counts * probability(weigh_gammas(model, patterns) - model.even_odds)
        ours, theirs = (
            ClassCounts.of(spec, patterns, weights) for weights in (matches, counts - matches)
        )
        before, model = model, build_model(spec, ours, theirs)
        rounds.append(Round(matches=matches.sum(), change=largest_change(before, model)))
    return diagnosed(model.model_copy(update={"rounds": tuple(rounds)}))
