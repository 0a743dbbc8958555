"""The second phase of a sample or a search: blind second opinions, then adjudication."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Bools, Floats, Ints, firsts
from cutline.engine.scoring.pairs import pair_keys, sides
from cutline.quality.moves import NO_PAIRS
from cutline.quality.opinions import Opinions, Questions, Replies
from cutline.review.queue import Done, Queue
from cutline.review.review import Review
from cutline.review.state import UNDECIDED, ReviewState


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
    """What one user may check and settle."""

    review: Review
    inquiries: Sequence[Inquiry]
    alone: bool
    """With no colleague to ask, a reviewer looks again blind. That catches slips, and no more."""

    def second_opinions(self, others: Queue) -> Queue:
        """The plans' pairs in a random order, and then `others`."""

        return _before(others, self._due(), self._no_longer(lambda said: said.unchecked))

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
        found = [second.pending(self.review.state(second.run))]
        for each in self.inquiries:
            if each.open.any():
                theirs = ~each.replies.signed_by(self.review.me.key, 0)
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
        keys = []
        luck: list[Floats] = [np.zeros(0)]
        for each in self.inquiries:
            due = each.due & (self.alone | ~self._mine(each.replies, 0))
            keys.append(each.questions.keys[due])
            # Luck chose the usual verdicts, so its higher digits would tell them from exceptions.
            luck.append(each.replies.luck[due] * 2**16 % 1)
        return _together(keys)[np.argsort(np.concatenate(luck))]

    def _mine(self, replies: Replies, place: int) -> Bools:
        key = self.review.me.key
        return replies.signed_by(key, place, self.review.store.name_of(key))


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
