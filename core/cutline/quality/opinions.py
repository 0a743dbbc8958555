"""The verdicts that answer a sample's or a search's own questions.

Evidence must be independent of the result that it judges, and decisions are part of that result.
So a drawn pair is asked afresh: only a verdict given since the draw, in the draw's own queue or in
a file of that queue, is a first opinion. A blind second opinion may follow, and an adjudication
settles a difference between the two.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints, firsts, places
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.review.log import BULK, ENTITY, IMPORTED, MATCH, NON_MATCH, UNSURE, Log
from cutline.review.queue import Queue
from cutline.review.state import UNDECIDED, ReviewState
from cutline.runs.run import Run

SECOND = "second"
ELSEWHERE = "none"
"""Marks a file that answers no blind queue. Format 1 marked none, so there the pairs tell."""
OWN_SHARE = 0.9
"""A file is a queue's own when the queue holds this share of its pairs."""


def sure(verdicts: Ints) -> Bools:
    return np.asarray((verdicts == MATCH) | (verdicts == NON_MATCH))


@dataclass(frozen=True, eq=False)
class Opinions:
    """Three verdicts for each of some pairs, any of which may be `UNDECIDED`."""

    first: Ints
    second: Ints
    ruling: Ints

    @property
    def compared(self) -> Bools:
        return sure(self.first) & sure(self.second)

    @property
    def differ(self) -> Bools:
        return np.asarray(self.compared & (self.first != self.second))

    @property
    def disputed(self) -> Bools:
        return self.differ & ~sure(self.ruling)

    @property
    def unchecked(self) -> Bools:
        """Answered once, and no more."""
        return np.asarray((self.first != UNDECIDED) & (self.second + self.ruling == 2 * UNDECIDED))

    @cached_property
    def final(self) -> Ints:
        """An open dispute is unsure."""
        cases = [sure(self.ruling), self.differ, sure(self.second)]
        return np.select(cases, [self.ruling, UNSURE, self.second], self.first)

    def take(self, rows: Ints | Bools) -> "Opinions":
        return Opinions(self.first[rows], self.second[rows], self.ruling[rows])


@dataclass(frozen=True, eq=False)
class Replies:
    """The log's row of each pair's first opinion, second opinion and adjudication, or -1."""

    log: Log
    rows: Ints
    """Three rows, with a column for each pair."""

    @cached_property
    def opinions(self) -> Opinions:
        return Opinions(*np.append(self.log.verdict, UNDECIDED)[self.rows])

    @property
    def luck(self) -> Floats:
        """A uniform number for each answered pair, which salted fingerprints make."""
        if not len(self.log):
            return np.zeros(self.rows.shape[1])
        prints = self.log.table.select(["print_l", "print_r"]).take(self.rows[0].clip(0))
        return np.asarray(np.asarray(pc.add(*prints.columns)) % 2**32 / 2**32)

    def people(self, place: int) -> Ints:
        """A number for whoever gave each pair's first (0) or second (1) opinion."""
        if not len(self.log):
            return np.zeros(self.rows.shape[1], np.int64)
        people = _people(self.log, self.rows.clip(0).ravel()).reshape(self.rows.shape)
        return np.asarray(people[place])

    def signed_by(self, key: str, place: int, name: str | None = None) -> Bools:
        """With `name`, not the verdicts of a file that claims them for somebody else."""
        rows = self.rows[place]
        if not len(self.log):
            return np.zeros(len(rows), bool)
        table = self.log.table.select(["actor", "claimed"]).take(rows.clip(0))
        signed: Bools = (rows >= 0) & np.asarray(pc.equal(table["actor"], key))
        if name is not None:
            signed &= np.isin(np.asarray(pc.utf8_lower(table["claimed"])), ["", name.lower()])
        return signed


@dataclass(frozen=True, eq=False)
class Questions:
    """Distinct pairs that a draw put to reviewers."""

    queue: str
    keys: Ints
    drawn: Ints
    """For each pair, the event that drew it."""

    @classmethod
    def of(cls, queue: str, keys: Ints, drawn: Ints | int) -> "Questions":
        """A pair that comes twice keeps its first place."""
        first = firsts(keys)
        return cls(queue, keys[first], np.broadcast_to(drawn, len(keys))[first])

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Ints) -> Ints:
        """The place of each of `keys` among the questions, or -1."""
        return np.append(self._order, -1)[places(keys, self.keys[self._order])]

    def blind(self, run: Run, title: str, asked: Ints | slice = slice(None)) -> Queue:
        """A queue of the questions, or of those `asked`."""

        def answered(state: ReviewState, left: Ints, right: Ints) -> Bools:
            return np.asarray(self.replies(state).rows[0][self.find(pair_keys(left, right))] >= 0)

        keys = self.keys[asked]
        return Queue(run, self.queue, title, *sides(keys), answered, blind=True)

    def replies(self, state: ReviewState) -> Replies:
        log, found = state.log, np.full((3, len(self)), -1)
        if not len(self) or log.last_decision <= self.drawn.min():
            return Replies(log, found)
        rows = np.arange(np.searchsorted(log.sequence, self.drawn.min()), len(log))
        rows = rows[state.intact[rows] & ~log.undone[rows] & (log.how[rows] != BULK)]
        pair = self.find(state.key[rows])
        _, event = np.unique(log.sequence[rows], return_inverse=True)
        held = (np.bincount(event, pair >= 0) / np.bincount(event))[event] >= OWN_SHARE
        since = (pair >= 0) & (log.sequence[rows] > self.drawn[pair])
        rows, pair, held = rows[since], pair[since], held[since]
        asked, person = _asked(log, rows), _people(log, rows)
        ruling, alone = log.adjudicates[rows], log.how[rows] != ENTITY
        own = ~ruling & ((asked == self.queue) | ((asked == "") & held & alone))
        checking = ~ruling & (asked == SECOND)

        def opinion(among: Bools) -> tuple[Ints, Ints]:
            """Whoever spoke first on each pair, and the row of their last word."""
            who = np.full(len(self), -1)
            who[pair[among][::-1]] = person[among][::-1]
            return who, last(among & (person == who[pair]))

        def last(among: Bools) -> Ints:
            latest = np.full(len(self), -1)
            np.maximum.at(latest, pair[among], rows[among])
            return latest

        author, found[0] = opinion(own)
        answered = found[0][pair] >= 0
        found[1] = opinion(answered & (checking | (own & (person != author[pair]))))[1]
        found[2] = last(answered & ruling & alone & (rows > found[0][pair]))
        return Replies(log, found)

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.keys)


def _asked(log: Log, rows: Ints) -> np.ndarray:
    """The queue that each verdict answers, or nothing where none was recorded."""
    table = log.table.select(["queue", "asked"]).take(rows)
    named = pc.if_else(log.how[rows] == IMPORTED, pc.fill_null(table["asked"], ""), table["queue"])
    return np.asarray(named)


def _people(log: Log, rows: Ints) -> Ints:
    """A number for whoever gave each verdict: the signer, with the name that a file claims."""
    table = log.table.select(["actor", "claimed"]).take(rows)
    names = pc.binary_join_element_wise(table["actor"], table["claimed"], " ")
    return np.asarray(names.combine_chunks().dictionary_encode().indices)
