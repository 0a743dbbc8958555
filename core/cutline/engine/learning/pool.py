"""The pairs that learning looks at, with all that any learned model needs to weigh them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.entities.grouping import find_entities
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.model.learned import Learned
from cutline.engine.model.model import Model
from cutline.engine.scoring.learned import Unsupervised
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.rivals import contests, rival_bits
from cutline.engine.scoring.scorer import Scorer
from cutline.records.records import Records


@dataclass(frozen=True, eq=False)
class Pool:
    """Pairs in rising order of key, as the unsupervised `model` weighs them."""

    records: Records
    model: Model
    keys: Ints
    parts: Unsupervised

    @classmethod
    def of(cls, scorer: Scorer, keys: Ints) -> "Pool":
        """The scorer must have the further comparisons. `keys` are sorted and distinct."""
        left, right = sides(keys)
        gammas = scorer.comparer.by_name(scorer.comparer.gammas(left, right))
        parts = scorer.weigher.unsupervised(left, right, gammas)
        return cls(scorer.records, scorer.model.unsupervised, keys, parts)

    @cached_property
    def sides(self) -> tuple[Ints, Ints]:
        return sides(self.keys)

    def take(self, rows: Ints) -> "Pool":
        return Pool(self.records, self.model, self.keys[rows], self.parts.take(rows))

    def joined(self, new: "Pool") -> "Pool":
        at, ours, theirs = self.keys.searchsorted(new.keys), self.parts, new.parts
        parts = Unsupervised(
            np.insert(ours.weight, at, theirs.weight),
            {name: np.insert(g, at, theirs.gammas[name]) for name, g in ours.gammas.items()},
            {name: np.insert(f, at, theirs.frequency[name]) for name, f in ours.frequency.items()},
            np.insert(ours.lookalikes, at, theirs.lookalikes),
        )
        return Pool(self.records, self.model, np.insert(self.keys, at, new.keys), parts)

    def rows_of(self, verdicts: Verdicts) -> Ints:
        return np.searchsorted(self.keys, verdicts.keys)

    def around(self, rows: Ints, among: Bools, most: int) -> "Pool":
        """These pairs, and about `most` at most of those `among` the rest that bear on them."""
        (left, right), rng = self.sides, np.random.default_rng(self.model.spec.seed)
        own = np.full(len(self.records), np.count_nonzero(among) <= most)
        if not self.model.spec.has_rivals:
            # Questions are about unusual entities, and a lesson must suit the usual ones too.
            own |= rng.random(len(own)) * np.count_nonzero(among) < most / 20
        own[left[rows]] = own[right[rows]] = True
        near, chosen = own.copy(), among & (own[left] | own[right])
        near[left[chosen]] = near[right[chosen]] = True
        if self.model.spec.has_rivals:
            wider = among & (near[left] | near[right])
            chosen = wider if wider.sum() <= most else chosen
        else:
            # Large entities keep their mean affinities when their records are thinned at random.
            inside = np.count_nonzero(among & near[left] & near[right])
            near &= own | (rng.random(len(near)) ** 2 * inside < most)
            chosen = among & near[left] & near[right]
        chosen[rows] = True
        return self.take(np.flatnonzero(chosen))

    def weights(self, learned: Learned | None) -> Floats:
        """Bits above even odds, the rivals' included."""
        own = self.parts.weight if learned is None else self.parts.weights(learned)
        if self.model.spec.has_rivals:
            rows = np.flatnonzero(own >= self.model.spec.floor - self.model.unrivalled_bits)
            pairs = Pairs(*self.sides, own)
            kept = own[rows] + rival_bits(self.records, pairs.take(rows), self.model)
            # A pair under the floor is no rival to others, but they are to it.
            seats = contests(self.records, pairs, self.model)
            taken = np.zeros(len(self.records) * len(self.records.sources) + 1)
            for side in seats:
                np.maximum.at(taken, side[rows], kept - self.model.even_odds)
            taken[-1] = 0.0
            own = own - taken[seats[0]] - taken[seats[1]] + self.model.unrivalled_bits
            own[rows] = kept
        return own - self.model.even_odds

    def entities(
        self, weights: Floats, cohesion: float | None = None, verdicts: Verdicts | None = None
    ) -> Entities:
        model, grouping = self.model, self.model.grouping
        if cohesion is not None:
            grouping = grouping.model_copy(update={"cohesion": cohesion})
        rows = np.flatnonzero(weights >= -grouping.faint)
        pairs = Pairs(*self.sides, weights + model.even_odds).take(rows).sorted()
        model = model.model_copy(update={"grouping": grouping})
        return find_entities(self.records, model, pairs, model.suggested, verdicts)


def sides(keys: Ints) -> tuple[Ints, Ints]:
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
