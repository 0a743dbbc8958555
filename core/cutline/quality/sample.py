"""A quality sample as it bears on one run.

Its rows are the run's kept pairs, and after them the *listed* pairs: those that `moves` found to
need strata of their own.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from cutline.arrays import Bools, Floats, Ints, places
from cutline.engine.scoring.pairs import Pairs, pair_keys
from cutline.quality.estimator import SampleEvidence
from cutline.quality.labels import Labels, reached_labels
from cutline.quality.opinions import Opinions, sure
from cutline.quality.slips import SECOND_SHARE, to_check
from cutline.quality.strata import Strata
from cutline.review.log import MATCH
from cutline.review.state import UNDECIDED

_NEARLY_ALL = 0.8
_NEW_STRATA = (0.01, 0.1, 0.5, 0.9, 0.99)
"""Newly kept pairs are divided at these probabilities."""


@dataclass(frozen=True, eq=False)
class Design:
    """Strata, and the rows picked from them in review order."""

    strata: Strata
    rows: Ints
    waves: Ints
    listed: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """The keys of the listed pairs."""

    @property
    def kept(self) -> int:
        return len(self.strata.of_row) - len(self.listed)

    @cached_property
    def picked(self) -> Ints:
        return self.strata.count(self.rows)

    @property
    def inclusion(self) -> Floats:
        """Each pick's probability of having been picked."""
        return np.asarray(self.picked / np.maximum(self.strata.sizes, 1))[
            self.strata.of_row[self.rows]
        ]

    def keys(self, pairs: Pairs) -> Ints:
        """The pair of each pick."""
        keys, kept = np.empty(len(self.rows), np.int64), self.rows < self.kept
        keys[kept] = pair_keys(pairs.left[self.rows[kept]], pairs.right[self.rows[kept]])
        keys[~kept] = self.listed[self.rows[~kept] - self.kept]
        return keys

    def picks(self) -> pa.Table:
        return pa.table(
            {
                "row": self.rows,
                "wave": self.waves,
                "stratum": self.strata.of_row[self.rows],
                "inclusion": self.inclusion,
            }
        )

    def moved(
        self, before: Ints, probability: Floats, listed: Ints | None = None
    ) -> tuple["Design", Bools]:
        """The same design over other kept pairs, and which of its picks remain.

        Each pair was at the row `before`, or is new (-1). `listed` has the present key of each
        listed pair, or -1. The picks that remain are a random sample of their stratum's pairs that
        remain, whatever those weigh now. New pairs had no chance of being picked.
        """
        listed = np.zeros(0, np.int64) if listed is None else listed
        chance = probability[before < 0]
        before = np.append(before, self.kept + np.flatnonzero(listed >= 0))
        new, now = before < 0, np.full(len(self.strata.of_row), -1)
        now[before[~new]] = np.flatnonzero(~new)
        parts = np.unique(np.searchsorted(_NEW_STRATA, chance), return_inverse=True)[1]
        of_row = self.strata.of_row[before]
        of_row[new] = len(self.strata) + parts
        claimed = np.bincount(parts, chance) / np.bincount(parts)
        strata, stay = Strata(of_row, np.append(self.strata.claimed, claimed)), now[self.rows] >= 0
        return Design(strata, now[self.rows[stay]], self.waves[stay], listed[listed >= 0]), stay


@dataclass(frozen=True, eq=False)
class Sample:
    """A design and how far its review has come."""

    design: Design
    opinions: Opinions
    """On each pick."""
    seeds: tuple[int, ...] = ()
    """One for each wave."""

    @cached_property
    def labels(self) -> Labels:
        return reached_labels(self.design.rows, self.design.waves, self.opinions)

    @cached_property
    def evidence(self) -> SampleEvidence:
        return SampleEvidence(self.design.strata, self.labels)

    @property
    def size(self) -> int:
        return len(self.design.rows)

    @property
    def left(self) -> int:
        """Picks that still await a verdict."""
        return int((self.opinions.first == UNDECIDED).sum())

    @property
    def unsure(self) -> int:
        """Picks that count both ways: unsure, disputed or passed over."""
        return len(self.labels.rows) - len(self.labels.sure)

    @property
    def unknown(self) -> int:
        """Pairs in strata that have no label."""
        strata = self.design.strata
        return int(strata.sizes[strata.count(self.labels.rows) == 0].sum())

    @property
    def undrawn(self) -> int:
        """Pairs in strata that have no pick, such as those that a new run added."""
        return int(self.design.strata.sizes[self.design.picked == 0].sum())

    def to_check(self, luck: Floats) -> Bools:
        """The picks that the plan gives a second opinion, whether or not they have had it.

        Each wave has its own share of them, so that a later one asks nothing more of an earlier.
        """
        design, first, chosen = self.design, self.opinions.first, np.zeros(self.size, bool)
        strata, stratum = design.strata, design.strata.of_row[design.rows]
        for wave in np.unique(design.waves):
            so_far = design.waves <= wave
            counts = (strata.count(design.rows[so_far & s]) for s in (first == MATCH, sure(first)))
            exception = ~sure(first) | ((first == MATCH) != strata.usually_match(*counts)[stratum])
            given = (design.waves == wave) & (first != UNDECIDED)
            budget = int(np.ceil(SECOND_SHARE * given.sum()))
            chosen[given] = to_check(exception[given], stratum[given], luck[given], budget)
        return chosen

    def asked(self, keys: Ints, pairs: Pairs) -> bool:
        """Whether some sampled pairs, in the order of a file, can have come only from the sample.

        Where nearly all pairs of a kind were picked, any list of them holds only sampled pairs.
        It must then follow the sample's order, or answer all that is open.
        """
        picks = self.design.keys(pairs)
        order = np.argsort(picks, kind="stable")
        found = places(keys, picks[order])
        found = order[found[found >= 0]]
        by_chance = self.design.inclusion[found].mean() > _NEARLY_ALL
        in_order = (np.diff(found) > 0).sum() >= _NEARLY_ALL * (len(found) - 1)
        whole = np.isin(picks[self.opinions.first == UNDECIDED], keys).all()
        return bool(in_order or whole or not by_chance)

    def over(self, before: Ints, probability: Floats) -> "Sample":
        """The same sample over the pairs that another model keeps."""
        design, stay = self.design.moved(before, probability)
        return Sample(design, self.opinions.take(stay), self.seeds)
