"""The expectation step: which pairs the current model takes for matches."""

from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.entities.grouping import find_entities
from cutline.engine.estimation.parameters import ClassCounts
from cutline.engine.scoring.index import PairIndex
from cutline.engine.scoring.pairs import Pairs, probability
from cutline.engine.scoring.rivals import with_rivals
from cutline.engine.scoring.scorer import Scorer
from cutline.spec.spec import Spec

COUNTED = 1_000_000
"""The most pairs of large entities that m is counted from."""
FAINT = 6.0
"""Pairs this many bits below even odds are not counted as matches at all."""


@dataclass(frozen=True, eq=False)
class Expected:
    """Pairs whose `weight` is the number of matches that each stands for."""

    matches: Pairs
    entities: Entities
    accepted: int
    """How many pairs are at even odds or better."""

    def tally(self, spec: Spec) -> ClassCounts:
        return ClassCounts.of(spec, self.matches.gammas, self.matches.weight)

    def chance(self, left: Ints, right: Ints) -> Floats:
        """That each of these pairs is a match."""
        rows = PairIndex(self.matches).rows_of(left, right)
        counted = np.append(self.matches.weight, 1.0)[rows].clip(max=1)
        return np.where(rows < 0, self.entities.together(left, right), counted)

    @property
    def likely(self) -> tuple[Ints, Ints]:
        sure = self.matches.weight > 0.5
        return self.matches.left[sure], self.matches.right[sure]


def expect(scorer: Scorer, sifted: Pairs, index: PairIndex) -> Expected:
    """Weigh the sifted pairs afresh, and group them."""
    model, records, spec = scorer.model, scorer.records, scorer.model.spec
    weight = scorer.weigher.weights(sifted.left, sifted.right, sifted.gammas)
    pairs = with_rivals(records, Pairs(sifted.left, sifted.right, weight), model)
    rows = np.flatnonzero(pairs.weight >= model.even_odds - FAINT)
    rows = rows[np.argsort(pairs.weight[rows], kind="stable")]
    pairs = pairs.take(rows)
    entities = find_entities(records, model, pairs, model.even_odds)

    # Where other pairs cannot vouch for a pair, it counts by its own probability.
    size = entities.sizes[entities.labels]
    if spec.has_rivals:
        size = np.ones_like(size)
    alone = (size[pairs.left] == 1) & (size[pairs.right] == 1)
    alone |= (size[pairs.left] == 2) & entities.together(pairs.left, pairs.right)
    chances = probability(pairs.weight[alone] - model.even_odds)
    larger = entities.pairs(records, spec.within_sources, size > 2)
    left, right = larger.sample(COUNTED, np.random.default_rng(spec.seed))

    counts = np.append(chances, np.full(len(left), larger.size / max(len(left), 1)))
    known = index.rows_of(left, right)
    others = scorer.score_pairs(left[known < 0], right[known < 0])
    matches = Pairs.join([sifted.take(np.append(rows[alone], known[known >= 0])), others])
    return Expected(
        replace(matches, weight=counts), entities, len(pairs) - pairs.first_at(model.even_odds)
    )
