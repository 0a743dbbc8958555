"""Which verdicts stand on one snapshot of records, and what follows from them.

A verdict is live until it is undone, revised by its reviewer, or overruled by an adjudication. It
lapses when a compared field of either record changes. A pair's outcome is its live verdicts' match
or non-match; disputed when they hold both; unsure when they hold neither. A bulk verdict yields to
any other.
Matches chain records into groups, and a non-match holds between two whole groups.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cutline.arrays import Bools, Ints, components, marked, places
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.review.log import BULK, IMPORTED, MATCH, NON_MATCH, UNSURE, Log

UNDECIDED, DISPUTED = -1, 3
OUTCOMES = ("non-match", "match", "unsure", "disputed")


@dataclass(frozen=True, eq=False)
class PlacedVerdicts:
    """Where logged verdicts fall in a snapshot. Both numbers are -1 when a record is gone."""

    left: Ints
    right: Ints
    intact: Bools
    """Both records are as the reviewer saw them."""


@dataclass(frozen=True, eq=False)
class Outcomes:
    """One row for each pair with a live verdict, in rising order of `key`."""

    key: Ints
    outcome: Ints
    judged: Ints
    """The last event in which somebody judged this very pair by itself, or 0."""

    @cached_property
    def left(self) -> Ints:
        return self.key >> 32

    @cached_property
    def right(self) -> Ints:
        return self.key & 0xFFFFFFFF

    def pairs(self, outcome: int) -> tuple[Ints, Ints]:
        keys = np.compress(self.outcome == outcome, self.key)
        return sides(keys)


@dataclass(frozen=True, eq=False)
class ReviewState:
    """The state of review. `left`, `right`, `intact` and `live` go by the log's rows."""

    log: Log
    left: Ints
    right: Ints
    intact: Bools
    live: Bools
    outcomes: Outcomes
    group: Ints
    """For each record, the lowest record that decided matches connect it to."""
    revised: Ints
    """For each record, the log's version when its verdicts or its group last changed."""

    @classmethod
    def blank(cls, size: int) -> "ReviewState":
        """Before any decision on `size` records."""
        none, no = np.empty(0, np.int64), np.empty(0, bool)
        numbers = np.arange(size, dtype=np.int32)
        return cls(Log(), none, none, no, no, Outcomes(none, none, none), numbers, numbers * 0)

    @cached_property
    def key(self) -> Ints:
        return (self.left << 32) | self.right

    @cached_property
    def held_apart(self) -> Ints:
        """The keys of the pairs that were non-matches when they lapsed, and are still unsettled."""
        rows = np.flatnonzero(~self.intact & ~self.log.undone & (self.left >= 0))
        lapsed = _outcomes(self.log, self.key, _unsuperseded(self.log, self.key, rows))
        left, right = lapsed.pairs(NON_MATCH)
        unsettled = np.isin(self.outcome(left, right), (UNDECIDED, UNSURE))
        return np.extract(
            unsettled & (self.group[left] != self.group[right]), pair_keys(left, right)
        )

    def outcome(self, left: Ints, right: Ints) -> Ints:
        """Each pair's outcome, or `UNDECIDED`."""
        found = places(pair_keys(left, right), self.outcomes.key)
        return np.append(self.outcomes.outcome, UNDECIDED)[found]

    def judged(self, left: Ints, right: Ints) -> Ints:
        """The last event in which each pair was judged by itself, or 0."""
        found = places(pair_keys(left, right), self.outcomes.key)
        return np.append(self.outcomes.judged, 0)[found]

    def implied(self, left: Ints, right: Ints) -> Ints:
        """`MATCH` within a group, `NON_MATCH` between groups held apart, else `UNDECIDED`."""
        first, second = self.group[left], self.group[right]
        a, b = (self.group[side] for side in self.outcomes.pairs(NON_MATCH))
        asked = marked(len(self.group), first, second)
        near = asked[a] & asked[b]
        apart = places(pair_keys(first, second), np.sort(pair_keys(a[near], b[near]))) >= 0
        return np.where(first == second, MATCH, np.where(apart, NON_MATCH, UNDECIDED))

    def rows_on(self, left: int, right: int) -> Ints:
        """The log's rows of the live verdicts on one pair."""
        return np.flatnonzero(self.live & (self.key == (min(left, right) << 32 | max(left, right))))

    def without(self, rows: Ints) -> "ReviewState":
        """As if these rows of the log were undone. Rows that came later are passed over."""
        if not len(rows := rows[rows < len(self.log)]):
            return self
        log = replace(self.log, undone=self.log.undone | marked(len(self.log), rows))
        return self.advanced(log, PlacedVerdicts(self.left[:0], self.right[:0], self.intact[:0]))

    def advanced(self, log: Log, new: PlacedVerdicts) -> "ReviewState":
        """The state under a longer log. Only the pairs that it touches are worked out again."""
        old = len(self.log)
        grown = replace(
            self,
            log=log,
            left=np.append(self.left, new.left),
            right=np.append(self.right, new.right),
            intact=np.append(self.intact, new.intact),
        )
        moved = np.append(log.undone[:old] != self.log.undone, np.ones(len(log) - old, bool))
        moved &= grown.left >= 0
        touched = marked(len(self.group), grown.left[moved], grown.right[moved])
        rows = np.flatnonzero(touched[grown.left])
        rows = rows[touched[grown.right[rows]] & (grown.left[rows] >= 0)]
        live = np.append(self.live, np.zeros(len(log) - old, bool))
        live[rows] = False
        rows = rows[grown.intact[rows] & ~log.undone[rows]]
        rows = _unsuperseded(log, grown.key, rows)
        live[rows] = True

        stale = touched[self.outcomes.left] & touched[self.outcomes.right]
        outcomes = _merged(self.outcomes, ~stale, _outcomes(log, grown.key, rows))
        affected = marked(len(self.group), self.group[touched]).take(self.group)
        group = self.group.copy()
        group[affected] = np.flatnonzero(affected)
        left, right = outcomes.pairs(MATCH)
        near = affected[left]
        members, lowest = components(left[near], right[near])
        group[members] = lowest
        revised = self.revised.copy()
        revised[affected] = log.version
        return replace(grown, live=live, outcomes=outcomes, group=group, revised=revised)


def _starts(keys: Ints) -> Bools:
    """Where each run of equal keys begins."""
    return np.not_equal(np.diff(keys, prepend=-1), 0)


def _unsuperseded(log: Log, key: Ints, rows: Ints) -> Ints:
    """Of these rows, in order of pair, each reviewer's last unless an adjudication followed."""
    if not len(rows):
        return rows
    rows = rows[np.lexsort((-rows, log.reviewer[rows], key[rows]))]
    starts = _starts(key[rows])
    ruling = np.maximum.reduceat(np.where(log.adjudicates[rows], rows, 0), np.flatnonzero(starts))
    latest = starts | _starts(log.reviewer[rows])
    return np.extract(latest & (rows >= ruling[np.cumsum(starts) - 1]), rows)


def _outcomes(log: Log, key: Ints, rows: Ints) -> Outcomes:
    """What live rows, in order of pair, come to."""
    starts = _starts(key[rows])
    pair, count = np.cumsum(starts) - 1, int(starts.sum())
    bulk = log.how[rows] == BULK
    heard = ~bulk | ~marked(count, pair[~bulk & (log.verdict[rows] != UNSURE)])[pair]
    yes, no = (marked(count, pair[heard & (log.verdict[rows] == v)]) for v in (MATCH, NON_MATCH))
    outcome = np.select([yes & no, yes, no], [DISPUTED, MATCH, NON_MATCH], UNSURE)
    # An unsure look at a pair lends no weight to a bulk or entity verdict on it.
    alone = (log.how[rows] <= IMPORTED) & ((log.verdict[rows] != UNSURE) | ~(yes | no)[pair])
    judged = np.zeros(count, np.int64)
    np.maximum.at(judged, pair[alone], log.sequence[rows[alone]])
    return Outcomes(key[rows[starts]], outcome, judged)


def _merged(old: Outcomes, keep: Bools, new: Outcomes) -> Outcomes:
    at = np.searchsorted(old.key[keep], new.key)
    return Outcomes(
        np.insert(old.key[keep], at, new.key),
        np.insert(old.outcome[keep], at, new.outcome),
        np.insert(old.judged[keep], at, new.judged),
    )
