"""Queues: pairs to ask about, in order. Progress is read from the ledger, so any queue resumes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.review.grouping import LiveGroups
from cutline.review.log import MATCH, NON_MATCH
from cutline.review.state import UNDECIDED, ReviewState
from cutline.runs.run import Run

Done = Callable[[ReviewState, Ints, Ints], Bools]
"""Says which of some pairs need no question."""


def settled(state: ReviewState, left: Ints, right: Ints) -> Bools:
    """Somebody has answered, or earlier decisions imply the answer."""
    return np.maximum(state.outcome(left, right), state.implied(left, right)) > UNDECIDED


def judged(after: int) -> Done:
    """Somebody has looked at the very pair since the event `after`."""
    return lambda state, left, right: state.judged(left, right) > after


def resolved(state: ReviewState, left: Ints, right: Ints) -> Bools:
    """The pair stands as a match or a non-match."""
    return np.isin(state.outcome(left, right), (MATCH, NON_MATCH))


@dataclass(frozen=True, eq=False)
class Queue:
    """Pairs of a run's record numbers, in the order of asking."""

    run: Run
    name: str
    """Recorded with each decision."""
    title: str
    left: Ints
    right: Ints
    done: Done = settled
    blind: bool = False
    """True hides the weight, the levels, other candidates and other people's verdicts."""
    adjudicates: bool = False
    grouping: LiveGroups | None = None
    """With one, each question is about the groups that a pair's records are in."""
    questions: int | None = None
    """When several pairs stand for one question: how many at the front are all distinct."""

    @classmethod
    def of_rows(cls, run: Run, rows: Ints, name: str, title: str) -> "Queue":
        """Rows of `run.pairs`."""
        return cls(run, name, title, run.pairs.left[rows], run.pairs.right[rows])

    @classmethod
    def empty(cls, run: Run, name: str, title: str) -> "Queue":
        return cls.of_rows(run, np.zeros(0, np.int64), name, title)

    @property
    def keys(self) -> Ints:
        return pair_keys(self.left, self.right)

    def __len__(self) -> int:
        return len(self.left)

    def open(self, state: ReviewState) -> Bools:
        """Which pairs still need a question."""
        return ~self.done(state, self.left, self.right)

    def pending(self, state: ReviewState) -> Ints:
        """The keys of the open pairs, in order."""
        return self.keys[self.open(state)]

    def waiting(self, state: ReviewState) -> int:
        return int(self.open(state).sum())

    def less(self, keys: Ints) -> "Queue":
        """The same queue, in which these pairs need no question."""

        def done(state: ReviewState, left: Ints, right: Ints) -> Bools:
            return self.done(state, left, right) | np.isin(pair_keys(left, right), keys)

        return replace(self, done=done) if len(keys) else self

    def subjects(self, state: ReviewState, left: Ints, right: Ints) -> Ints:
        """A key for each pair, which two pairs share when they raise the same question."""
        if self.grouping is None:
            return pair_keys(left, right)
        labels = self.grouping.labels(state)
        return pair_keys(labels[left], labels[right])
