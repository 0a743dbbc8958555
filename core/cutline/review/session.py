"""One reviewer working through one queue: the question in hand, batches, skips and undo."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from cutline.arrays import Bools, Ints, marked
from cutline.engine.scoring.pairs import sides
from cutline.errors import InputError
from cutline.review.batch import ClaimedBatch
from cutline.review.claims import MINUTES
from cutline.review.events import How, Verdict
from cutline.review.partition import Statement, check_groups, statements
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.review.shown import Shown
from cutline.review.state import ReviewState

_BREAK_SECONDS = 600
"""A longer time over one question was a break, and says nothing about pace."""


class ReviewSession:
    """Call `advance` for the first question. Each answer is on disk before the next is chosen.

    With `claiming`, questions come only from a batch that this reviewer holds in the ledger.
    """

    def __init__(
        self, review: Review, queue: Queue, *, claiming: bool = True, minutes: float = MINUTES
    ) -> None:
        self.review, self.queue, self.run = review, queue, queue.run
        self.claiming, self._outbox = claiming, review.store.outbox
        self._outbox.flush()
        self.state: ReviewState = review.state(self.run)
        self.open: Bools = queue.open(self.state)
        """Which of the queue's pairs still need a question."""
        self.position: int | None = None
        """The pair in hand, or None when there is nothing to ask."""
        self._skipped = np.zeros(len(queue), bool)
        self._batch = ClaimedBatch(self, minutes)
        self._answers: list[tuple[Future[int], int | None]] = []
        self._sending: dict[int, Future[int]] = {}
        """By position, the answers that are in the outbox."""
        self._shown = time.monotonic()
        self._seconds: float | None = None

    @property
    def shown(self) -> Shown:
        return self.review.shown(self.run)

    @property
    def pair(self) -> tuple[int, int]:
        if self.position is None:
            raise InputError("This queue has no question left.")
        return int(self.queue.left[self.position]), int(self.queue.right[self.position])

    @property
    def groups(self) -> list[Ints]:
        """The groups that the question in hand is about."""
        if self.queue.grouping is None:
            return [np.array([record]) for record in self.pair]
        return self.queue.grouping.groups(self.state, *self.pair)

    @property
    def total(self) -> int:
        return len(self.queue) if self.queue.questions is None else self.queue.questions

    @property
    def remaining(self) -> int:
        """Open questions, including those skipped or held by colleagues."""
        unanswered = self.open & self._skipped | self.askable
        return max(int(np.count_nonzero(unanswered[: self.total])), int(unanswered.any()))

    @property
    def askable(self) -> Bools:
        """Which pairs are open, not skipped and not just answered."""
        askable = self.open & ~self._skipped
        askable[list(self._sending)] = False
        return askable

    @property
    def skipped(self) -> int:
        return int(np.count_nonzero((self.open & self._skipped)[: self.total]))

    @property
    def can_undo(self) -> bool:
        return bool(self._answers)

    @property
    def allows_bulk(self) -> bool:
        return not (self.queue.blind or self.queue.adjudicates or self.queue.grouping)

    def catch_up(self) -> None:
        """Take in new decisions. The question in hand stays, so that no answer meets another."""
        seen, state, queue = self.state, self.review.state(self.run), self.queue
        if state.log.version == seen.log.version:
            return
        touched = state.revised > seen.log.version
        if queue.grouping is not None:
            labels = queue.grouping.labels(state)
            touched = marked(len(labels), labels[touched]).take(labels)
        rows = np.flatnonzero(touched[queue.left] | touched[queue.right])
        self.open[rows] = ~queue.done(state, queue.left[rows], queue.right[rows])
        self.state = state

    def advance(self) -> None:
        """Take up the first question that is open, not skipped and not a colleague's."""
        self.position = None
        self._take_in_answers()
        if not len(batch := self._unaffected(self._batch.held())):
            self._outbox.flush()
            self._take_in_answers()
            batch = self._batch.renewed()
        if len(batch):
            self._take_up(int(batch[0]))
        else:
            self.release()

    def decide(self, verdict: Verdict, comment: str = "") -> None:
        """Answer for the pair in hand. An adjudicator who is unsure leaves the matter open."""
        if verdict == "unsure" and self.queue.adjudicates:
            self.skip()
            return
        how: How = "single" if self.queue.grouping is None else "entity"
        self._record([Statement(*self.pair, verdict)], how, comment)

    def arrange(self, groups: Sequence[Ints], comment: str = "") -> None:
        """Answer that the records shown form exactly these groups."""
        groups = [group for group in groups if len(group)]
        check_groups(self.run, groups)
        self.catch_up()
        self._record(statements(self.state, groups), "entity", comment)

    def decide_in_bulk(self, positions: Ints, verdict: Verdict, comment: str = "") -> int:
        """Give one verdict to those of these pairs that are still free, and count them."""
        if not self.allows_bulk:
            raise InputError("The pairs of this queue must be judged one by one.")
        self._outbox.flush()
        self.catch_up()
        positions = self.free(positions)
        left, right = (side[positions].tolist() for side in (self.queue.left, self.queue.right))
        said = [Statement(a, b, verdict) for a, b in zip(left, right, strict=True)]
        self._record(said, "bulk", comment)
        return len(said)

    def free(self, positions: Ints) -> Ints:
        """Those of these positions that are open and that no colleague holds."""
        queue, held = self.queue, self.review.claims.others(self.run)
        positions = positions[self.open[positions]]
        subjects = queue.subjects(self.state, queue.left[positions], queue.right[positions])
        taken = queue.subjects(self.state, *sides(held))
        return positions[~np.isin(subjects, taken)]

    def skip(self) -> None:
        """Leave the question in hand for later. Nothing is recorded."""
        if self.position is not None:
            self._put_off(self.position)
            self.advance()

    def extend(self, more: Queue) -> int:
        """Add the pairs of a later version of the queue that are open and not waiting here yet."""
        self.catch_up()
        queue, waiting = self.queue, self.queue.keys[self.open]
        new = more.open(self.state) & ~np.isin(more.keys, waiting)
        left, right = np.append(queue.left, more.left[new]), np.append(queue.right, more.right[new])
        self.queue, count = replace(more, left=left, right=right), int(new.sum())
        self.open = np.append(self.open, np.ones(count, bool))
        self._skipped = np.append(self._skipped, np.zeros(count, bool))
        return count

    def revisit(self) -> None:
        """Ask the skipped questions again."""
        self._skipped[:] = False
        self.advance()

    def undo(self) -> None:
        """Take back this review session's last answer, and return to its question."""
        if not self._answers:
            raise InputError("There is nothing to undo here. History has your earlier decisions.")
        number, position = self._answers[-1]
        self._outbox.flush()
        self._take_in_answers()
        sequence, log = number.result(), self.review.log()
        if not log.undone[log.rows_of(sequence)].all():
            self.review.undo(sequence)
        self._answers.pop()
        self.catch_up()
        self._take_up(position)

    def release(self) -> None:
        """Give the rest of the batch back to colleagues."""
        self._batch.release()

    def _take_up(self, position: int | None) -> None:
        self.position, self._shown, self._seconds = position, time.monotonic(), None

    def _record(self, said: Sequence[Statement], how: How, comment: str) -> None:
        position = self.position
        if said:
            # An answer repeated after a lost connection must be the same action, or it is doubled.
            seconds = self._seconds = self._seconds or time.monotonic() - self._shown
            action = self.review.decision(
                self.run,
                np.array([statement.left for statement in said]),
                np.array([statement.right for statement in said]),
                [statement.verdict for statement in said],
                comment=comment,
                how=how,
                queue=self.queue.name,
                seconds=seconds if seconds < _BREAK_SECONDS and how != "bulk" else None,
                adjudicates=self.queue.adjudicates,
            )
            number = self._outbox.post(action)
            self._answers.append((number, position))
            if how != "bulk" and position is not None:
                self._sending[position] = number
        elif how != "bulk" and position is not None:
            self._put_off(position)
        # Whatever fails from here on, the answered question is no longer in hand.
        self.position = None
        if how != "single":
            self._outbox.flush()  # It changes which groups there are to ask about.
        self.advance()

    def _put_off(self, position: int) -> None:
        self._skipped[position] = True
        if self.queue.grouping is not None:
            subjects = self.queue.subjects(self.state, self.queue.left, self.queue.right)
            self._skipped |= subjects == subjects[position]

    def _take_in_answers(self) -> None:
        """Catch up, also with this reviewer's own answers that have reached the ledger."""
        landed = {position: number for position, number in self._sending.items() if number.done()}
        self.catch_up()
        for position, number in landed.items():
            del self._sending[position]
            if self.open[position]:
                # The answer did not settle it, as when it disputes a colleague's: do not ask again.
                self._put_off(position)
            number.result()

    def _unaffected(self, positions: Ints) -> Ints:
        """Those that share no record with an answer on its way, which might settle them."""
        left, right, sent = self.queue.left, self.queue.right, list(self._sending)
        records = np.append(left[sent], right[sent])
        return positions[~(np.isin(left[positions], records) | np.isin(right[positions], records))]
