"""What reviewers have settled, in the form that entities need."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Standing matches and non-matches between record numbers."""

    left: Ints
    right: Ints
    is_match: Bools

    @classmethod
    def none(cls) -> "Verdicts":
        return cls(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, bool))

    def __len__(self) -> int:
        return len(self.left)
