"""The groups of records that an analyst is shown, kept current as decisions arrive."""

import numpy as np

from cutline.arrays import Bools, Ints, lowest_connected, marked, places
from cutline.engine.scoring.pairs import pair_keys
from cutline.review.log import MATCH, NON_MATCH
from cutline.review.state import DISPUTED, ReviewState


class LiveGroups:
    """Starting groups, joined by matches, without clustering again after every key.

    A starting group in which a later verdict parts two records is held together by verdicts
    alone. That loses nothing, because an answer about groups chains each group's records.
    """

    def __init__(self, labels: Ints, state: ReviewState) -> None:
        _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
        self._start = first.astype(np.int32)[inverse]
        self._since = state.log.version
        self._latest: tuple[int, Ints] | None = None

    def labels(self, state: ReviewState) -> Ints:
        """For each record, the lowest record of its group."""
        latest = self._latest
        if latest is None or latest[0] != state.log.version:
            self._latest = latest = (state.log.version, self._work_out(state))
        return latest[1]

    def answered(self, state: ReviewState, left: Ints, right: Ints) -> Bools:
        """Matches chain the pair, or somebody has parted its groups or been unsure of them."""
        labels, outcomes = self.labels(state), state.outcomes
        first, second = labels[left], labels[right]
        a, b = labels[outcomes.left], labels[outcomes.right]
        asked = marked(len(labels), first, second)
        near = asked[a] & asked[b] & (outcomes.outcome != MATCH)
        between = places(pair_keys(first, second), np.sort(pair_keys(a[near], b[near]))) >= 0
        return between | np.equal(state.group[left], state.group[right])

    def groups(self, state: ReviewState, left: int, right: int) -> list[Ints]:
        """The group of each record, or their one group."""
        labels = self.labels(state)
        distinct = dict.fromkeys(labels[[left, right]].tolist())
        return [np.flatnonzero(labels == label) for label in distinct]

    def _work_out(self, state: ReviewState) -> Ints:
        labels, outcomes = self._start.copy(), state.outcomes
        recent = np.flatnonzero(state.revised[outcomes.left] > self._since)
        parting = recent[np.isin(outcomes.outcome[recent], (NON_MATCH, DISPUTED))]
        a, b = labels[outcomes.left[parting]], labels[outcomes.right[parting]]
        loose = np.flatnonzero(marked(len(labels), a[a == b]).take(labels))
        labels[loose] = loose
        a, b = (labels[side] for side in outcomes.pairs(MATCH))
        return lowest_connected(len(labels), a[a != b], b[a != b]).take(labels)
