"""While a user may be asked about a pair blind, colleagues' verdicts on it are sealed.

Whatever shows that user a pair, an entity or a draft reads `Review.visible`, the state of review
without those verdicts. `Review.state` has them all. It is for what names no verdict, such as the
progress of a queue and the estimates from a sample, and for what is signed and released.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.records.headers import counted
from cutline.review.log import IMPORTED, Log
from cutline.review.state import ReviewState


def by_colleagues(log: Log, key: str) -> Bools:
    """The rows that can be sealed from the holder of a key. Format 1 has no `asked`, nor seals."""
    if not len(log):
        return np.zeros(0, bool)
    theirs = pc.and_(pc.not_equal(log.table["actor"], key), pc.is_valid(log.table["asked"]))
    return np.asarray(theirs)


def disclosed(state: ReviewState, key: str, release: int) -> Ints:
    """The keys of the pairs whose verdicts the event `release` has shown to whoever made it.

    A release can leave no verdict out, so its maker gives no second opinion on those.
    """
    if not release:
        return np.zeros(0, np.int64)
    theirs, shown = by_colleagues(state.log, key), state.log.sequence < release
    return np.setdiff1d(state.key[theirs & shown], state.key[theirs & ~shown])


@dataclass(frozen=True, eq=False)
class SealedVerdicts:
    """Rows of the log that one user must not see yet, and where they fall in a run."""

    state: ReviewState
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def rest(self) -> ReviewState:
        return self.state.without(self.rows)

    @property
    def keys(self) -> Ints:
        return self.state.key[self.rows]

    @property
    def events(self) -> Ints:
        """Those whose sentences would give a verdict away."""
        log = self.state.log
        return np.unique(log.sequence[self.rows[log.how[self.rows] != IMPORTED]])

    @property
    def notes(self) -> list[str]:
        """For whatever was formed without them."""
        count = int((~self.state.log.undone[self.rows]).sum())
        note = f"Left out until the blind review is done: {counted(count, 'sealed verdict')}."
        return [note] if count else []

    def on(self, left: Ints, right: Ints) -> Bools:
        """Which of these pairs have one."""
        return np.isin(pair_keys(left, right), self.keys)

    def among(self, records: Bools) -> bool:
        """Whether one is about any of the marked records."""
        ends = np.append(self.state.left[self.rows], self.state.right[self.rows])
        return bool(records[ends[ends >= 0]].any())

    def others(self, rows: Ints) -> Ints:
        """Those of these rows of the log that may be shown."""
        return np.setdiff1d(rows, self.rows)
