"""A partition of a run's kept pairs, from which a sample is drawn."""

import numpy as np

from cutline.arrays import Bools, Floats, Ints

_PRIOR_LABELS = 4
"""How many labels the model is worth in naming a stratum's usual verdict. It moves no estimate."""


class Strata:
    """Each kept pair's stratum, and the share of matches that the model claims for each stratum."""

    def __init__(self, of_row: Ints, claimed: Floats) -> None:
        self.of_row = of_row.astype(np.int16)
        self.claimed = claimed
        self.sizes = np.bincount(self.of_row, minlength=len(claimed))
        self._members = np.split(np.argsort(self.of_row, kind="stable"), np.cumsum(self.sizes)[:-1])

    def __len__(self) -> int:
        return len(self.sizes)

    def rows(self, stratum: int) -> Ints:
        """The rows of one stratum, in rising order."""
        return self._members[stratum]

    def before(self, rows: Ints) -> Ints:
        """For each of `rows`, how many pairs of each stratum come before it."""
        return np.stack([np.searchsorted(members, rows) for members in self._members], axis=1)

    def usually_match(self, matches: Floats | Ints, sure: Floats | Ints) -> Bools:
        """Each stratum's usual verdict, given its counts of labels."""
        return np.asarray((matches + _PRIOR_LABELS * self.claimed) / (sure + _PRIOR_LABELS) > 0.5)

    def count(self, rows: Ints) -> Ints:
        """How many of `rows` fall in each stratum."""
        return np.bincount(self.of_row[rows], minlength=len(self))
