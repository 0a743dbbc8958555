"""A quality sample as it bears on one run."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints
from cutline.quality.labels import Labels
from cutline.quality.strata import Strata
from cutline.runs.run import Run

_NEW_STRATA = (0.01, 0.1, 0.5, 0.9, 0.99)
"""Newly kept pairs are divided at these probabilities."""


@dataclass(frozen=True, eq=False)
class Design:
    """Strata over a run's kept pairs, and the rows picked from them in review order."""

    strata: Strata
    rows: Ints
    waves: Ints

    @property
    def picked(self) -> Ints:
        return self.strata.count(self.rows)

    @property
    def inclusion(self) -> Floats:
        """Each pick's probability of having been picked."""
        return np.asarray(self.picked / np.maximum(self.strata.sizes, 1))[
            self.strata.of_row[self.rows]
        ]

    def picks(self) -> pa.Table:
        return pa.table(
            {
                "row": self.rows,
                "wave": self.waves,
                "stratum": self.strata.of_row[self.rows],
                "inclusion": self.inclusion,
            }
        )

    def carry(self, old: Run, new: Run) -> "Design":
        """The same design over another run."""
        numbers = new.map_from(old.scored.records).backward
        left, right = numbers[new.pairs.left], numbers[new.pairs.right]
        known = np.flatnonzero((left >= 0) & (right >= 0))
        before = np.full(len(new.pairs), -1)
        before[known] = old.rows_of(left[known], right[known])
        return self.moved(before, new.probability)

    def moved(self, before: Ints, probability: Floats) -> "Design":
        """The same design over other pairs, each of which was at the row `before`, or is new (-1).

        The picks that are still kept are a random sample of their stratum's pairs that are still
        kept, whatever those weigh now. Newly kept pairs had no chance of being picked.
        """
        new, now = before < 0, np.full(len(self.strata.of_row), -1)
        now[before[~new]] = np.flatnonzero(~new)
        parts = np.unique(np.searchsorted(_NEW_STRATA, probability[new]), return_inverse=True)[1]
        of_row = self.strata.of_row[before]
        of_row[new] = len(self.strata) + parts
        claimed = np.bincount(parts, probability[new]) / np.bincount(parts)
        rows = now[self.rows]
        strata = Strata(of_row, np.append(self.strata.claimed, claimed))
        return Design(strata, rows[rows >= 0], self.waves[rows >= 0])


@dataclass(frozen=True, eq=False)
class Sample:
    """A design and how far its review has come."""

    design: Design
    labels: Labels
    seeds: tuple[int, ...]
    """One for each wave."""
    left: int
    """Picks that still await a verdict."""

    @property
    def size(self) -> int:
        return len(self.design.rows)

    @property
    def unsure(self) -> int:
        """Picks that count both ways: unsure, disputed or passed over."""
        return len(self.labels.rows) - len(self.labels.sure)

    @property
    def unknown(self) -> int:
        """Kept pairs in strata that have no label."""
        strata = self.design.strata
        return int(strata.sizes[strata.count(self.labels.rows) == 0].sum())

    @property
    def undrawn(self) -> int:
        """Kept pairs in strata that have no pick, such as those that a new run added."""
        return int(self.design.strata.sizes[self.design.picked == 0].sum())
