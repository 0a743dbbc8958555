"""A review session that mixes known answers into its queue, and gives feedback in practice."""

import random

import numpy as np

from cutline.engine.scoring.pairs import pair_keys
from cutline.review.events import Verdict
from cutline.review.log import Reviewer
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.review.session import ReviewSession
from cutline.supervision.known import PRACTICE, KnownAnswers


class SupervisedSession(ReviewSession):
    """While a check is in hand, the next real question waits behind it, still claimed."""

    def __init__(self, review: Review, queue: Queue, *, claiming: bool = True) -> None:
        self._is_practice = queue.name == PRACTICE
        super().__init__(review, queue, claiming=claiming and not self._is_practice)
        self.feedback: tuple[str, bool] | None = None
        """In practice, what to tell the reviewer, and whether they were right."""
        self._known = known = KnownAnswers.of(review, self.run)
        self._check: int | None = None
        self._last_check: int | None = None
        self._checks: list[int] = []
        takes_checks = not (self._is_practice or queue.grouping or queue.adjudicates)
        if known and takes_checks and known.event.actor != review.me.key:
            asked, answered = queue.keys[self.open], known.answered()
            apart = ~np.isin(pair_keys(known.left, known.right), asked)
            self._checks = [n for n in known.places(False) if apart[n] and n not in answered]

    @property
    def pair(self) -> tuple[int, int]:
        if self._known is None or self._check is None:
            return super().pair
        return int(self._known.left[self._check]), int(self._known.right[self._check])

    @property
    def hides_verdicts(self) -> bool:
        """Whether earlier verdicts on the pair in hand would give its answer away."""
        return self.queue.blind or self._check is not None

    @property
    def can_undo(self) -> bool:
        return super().can_undo or self._last_check is not None

    def advance(self) -> None:
        self._check = None
        super().advance()

    def decide(self, verdict: Verdict, comment: str = "") -> None:
        known = self._known
        if known and self._is_practice:
            self._practise(known, verdict)
        elif known and self._check is not None:
            known.record(self._check, verdict)
            self._last_check = self._check
            self.advance()
        else:
            super().decide(verdict, comment)
            self._last_check = None
            waiting = known and self._checks and self.position is not None
            if known and waiting and random.randrange(known.event.action.every) == 0:
                self._check = self._checks.pop()

    def skip(self) -> None:
        self.feedback = None
        if self._check is None:
            super().skip()
        else:
            self.advance()

    def undo(self) -> None:
        """A check is asked again, and its last answer counts."""
        if self._check is not None:
            self._checks.append(self._check)
        self._check, self._last_check = self._last_check, None
        if self._check is None:
            super().undo()

    def _practise(self, known: KnownAnswers, verdict: Verdict) -> None:
        """After a wrong answer the pair stays in view, until it is answered rightly."""
        left, right = self.pair
        position = int(np.flatnonzero((self.queue.left == left) & (self.queue.right == right))[0])
        place = known.places(practice=True)[position]
        known.record(place, verdict)
        given = self.review.decisions(self.run, by=Reviewer(key=known.event.actor)).to_pylist()
        why = " ".join(
            v["comment"] or "" for v in given if (v["left"], v["right"]) == (left, right)
        )
        answer = "a match" if known.answer(place) == "match" else "not a match"
        if verdict == known.answer(place):
            self.feedback = f"Right: the last pair was {answer}. {why}".strip(), True
            self.queue = known.practice()
            self.open[position] = False
            self.advance()
        else:
            self.feedback = f"Look again: this pair is {answer}. {why}".strip(), False
