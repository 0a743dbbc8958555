"""The groups of records that an analyst is shown, kept current as decisions arrive."""

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.review.graph import components, marked, places
from cutline.review.log import MATCH, NON_MATCH
from cutline.review.standing import DISPUTED, Standing
from cutline.scoring.pairs import pair_keys


class Grouping:
    """Starting groups, joined by matches, without clustering again after every key.

    A starting group in which a later verdict parts two records is held together by verdicts
    alone. That loses nothing, because an answer about groups chains each group's records.
    """

    def __init__(self, labels: Ints, standing: Standing) -> None:
        _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
        self._start = first.astype(np.int32)[inverse]
        self._since = standing.log.version
        self._latest: tuple[int, Ints] | None = None

    def labels(self, standing: Standing) -> Ints:
        """For each record, the lowest record of its group."""
        latest = self._latest
        if latest is None or latest[0] != standing.log.version:
            self._latest = latest = (standing.log.version, self._work_out(standing))
        return latest[1]

    def answered(self, standing: Standing, left: Ints, right: Ints) -> Bools:
        """Matches chain the pair, or somebody has parted its groups or been unsure of them."""
        labels, outcomes = self.labels(standing), standing.outcomes
        first, second = labels[left], labels[right]
        a, b = labels[outcomes.left], labels[outcomes.right]
        asked = marked(len(labels), first, second)
        near = asked[a] & asked[b] & (outcomes.outcome != MATCH)
        between = places(pair_keys(first, second), np.sort(pair_keys(a[near], b[near]))) >= 0
        return between | np.equal(standing.group[left], standing.group[right])

    def groups(self, standing: Standing, left: int, right: int) -> list[Ints]:
        """The group of each record, or their one group."""
        labels = self.labels(standing)
        distinct = dict.fromkeys(labels[[left, right]].tolist())
        return [np.flatnonzero(labels == label) for label in distinct]

    def _work_out(self, standing: Standing) -> Ints:
        labels, outcomes = self._start.copy(), standing.outcomes
        recent = np.flatnonzero(standing.revised[outcomes.left] > self._since)
        parting = recent[np.isin(outcomes.outcome[recent], (NON_MATCH, DISPUTED))]
        a, b = labels[outcomes.left[parting]], labels[outcomes.right[parting]]
        loose = np.flatnonzero(marked(len(labels), a[a == b]).take(labels))
        labels[loose] = loose
        a, b = (labels[side] for side in outcomes.pairs(MATCH))
        joined, lowest = components(a[a != b], b[a != b])
        merged = np.arange(len(labels), dtype=np.int32)
        merged[joined] = lowest
        return merged.take(labels)
