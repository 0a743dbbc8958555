"""What reviewers have settled, in the form that entities need."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.scoring.pairs import pair_keys, sides


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Standing matches and non-matches between record numbers."""

    left: Ints
    right: Ints
    is_match: Bools

    @classmethod
    def none(cls) -> "Verdicts":
        return cls(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, bool))

    @classmethod
    def of(cls, keys: Ints, is_match: Bools) -> "Verdicts":
        left, right = sides(keys)
        return cls(left.astype(np.int32), right.astype(np.int32), is_match)

    @property
    def keys(self) -> Ints:
        return pair_keys(self.left, self.right)

    def take(self, rows: Ints | Bools | slice) -> "Verdicts":
        return Verdicts(self.left[rows], self.right[rows], self.is_match[rows])

    def joined(self, others: "Verdicts") -> "Verdicts":
        """In the order of their pairs."""
        keys = np.append(self.keys, others.keys)
        return Verdicts.of(keys, np.append(self.is_match, others.is_match)).take(np.argsort(keys))

    def __len__(self) -> int:
        return len(self.left)
