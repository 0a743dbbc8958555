"""The second phase of a sample or a search: blind second opinions, then adjudication."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cutline.arrays import Bools, Floats, Ints, firsts
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.quality.moves import NO_PAIRS
from cutline.quality.opinions import Opinions, Questions, Replies
from cutline.review.queue import Done, Queue
from cutline.review.sealing import disclosed
from cutline.review.state import UNDECIDED, ReviewState
from cutline.store.store import Store


@dataclass(frozen=True, eq=False)
class Inquiry:
    """A draw's questions, with the replies so far."""

    questions: Questions
    replies: Replies
    planned: Bools
    """The pairs that the plan gives a second opinion, whether or not they have had it."""
    asked: Bools
    """The pairs that have been put to reviewers. A search holds more in reserve."""

    @property
    def open(self) -> Bools:
        return np.asarray(self.asked & (self.replies.opinions.first == UNDECIDED))

    @property
    def due(self) -> Bools:
        return self.planned & self.replies.opinions.unchecked


@dataclass(frozen=True, eq=False)
class Checking:
    """What the holder of `key` may check and settle."""

    store: Store
    state: ReviewState
    inquiries: Sequence[Inquiry]
    key: str

    @cached_property
    def _analysts(self) -> dict[str, int]:
        return self.store.rules.analysts()

    @property
    def alone(self) -> bool:
        """With no colleague, a reviewer looks again blind. That catches slips, and no more."""
        return self._analysts.keys() <= {self.key}

    def disclosed(self) -> Ints:
        return disclosed(self.state, self.key, self._analysts.get(self.key, 0))

    def stranded(self) -> int:
        """How many second opinions are due that none of today's analysts may give."""
        due = _together([each.questions.keys[each.due] for each in self.inquiries])
        for key in self._analysts:
            if len(due):
                due = due[~np.isin(due, replace(self, key=key)._due())]
        return len(due)

    def second_opinions(self, others: Queue) -> Queue:
        """The plans' pairs in a random order, and then `others`."""
        queue = _before(others, self._due(), self._no_longer(lambda said: said.unchecked))
        return queue.less(self.disclosed())

    def disagreements(self, others: Queue, own: bool) -> Queue:
        """`own` includes the disputes in which this user had a part."""

        mine, theirs = [], [self._due()]
        for each in self.inquiries:
            party = self._mine(each.replies, 0) | self._mine(each.replies, 1)
            disputed, free = each.replies.opinions.disputed, own | self.alone | ~party
            mine.append(each.questions.keys[disputed & free])
            theirs.append(each.questions.keys[disputed & ~free])
        # An adjudicator sees the verdicts, so a pair's second opinion comes first.
        shown = ~np.isin(others.keys, _together(theirs))
        others = replace(others, left=others.left[shown], right=others.right[shown])
        return _before(others, _together(mine), self._no_longer(lambda said: said.disputed))

    def sealed(self, second: Queue) -> Ints:
        """The keys of the pairs that await a first opinion, or this user's in the `second` queue.

        Until every first opinion is in, a plan may still turn to any of those that have one.
        """
        found = [second.pending(self.state)]
        for each in self.inquiries:
            if each.open.any():
                theirs = ~each.replies.signed_by(self.key, 0)
                coming = each.open | each.replies.opinions.unchecked & theirs
                found.append(each.questions.keys[coming])
        return _together(found)

    def _no_longer(self, wanting: Callable[[Opinions], Bools]) -> Done:
        def done(state: ReviewState, left: Ints, right: Ints) -> Bools:
            asked = (each.questions for each in self.inquiries)
            waiting = [each.keys[wanting(each.replies(state).opinions)] for each in asked]
            return ~np.isin(pair_keys(left, right), _together(waiting))

        return done

    def _due(self) -> Ints:
        keys, seen = [], self.disclosed()
        luck: list[Floats] = [np.zeros(0)]
        for each in self.inquiries:
            due = each.due & (self.alone | ~self._mine(each.replies, 0))
            due &= ~np.isin(each.questions.keys, seen)
            keys.append(each.questions.keys[due])
            # Luck chose the usual verdicts, so its higher digits would tell them from exceptions.
            luck.append(each.replies.luck[due] * 2**16 % 1)
        return _together(keys)[np.argsort(np.concatenate(luck))]

    def _mine(self, replies: Replies, place: int) -> Bools:
        return replies.signed_by(self.key, place, self.store.name_of(self.key))


def _together(parts: list[Ints]) -> Ints:
    return np.concatenate([NO_PAIRS, *parts])


def _before(queue: Queue, keys: Ints, done: Done) -> Queue:
    """A queue with some pairs put at its front, which have their own test of being done."""
    if not len(keys):
        return queue

    def either(state: ReviewState, left: Ints, right: Ints) -> Bools:
        first = np.isin(pair_keys(left, right), keys)
        return np.where(first, done(state, left, right), queue.done(state, left, right))

    every = np.append(keys, queue.keys)
    left, right = sides(every[firsts(every)])
    return replace(queue, left=left, right=right, done=either)
