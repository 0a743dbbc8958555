"""The next few questions of a review session, claimed so that no colleague is asked them."""

from __future__ import annotations

from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cutline.arrays import Ints, firsts
from cutline.engine.scoring.pairs import pair_keys
from cutline.review.claims import Taken

if TYPE_CHECKING:
    from cutline.review.session import ReviewSession

BATCH = 25
_LOOK_AHEAD = 4096


class ClaimedBatch:
    """Through a shared folder a claim is slow, so the next is made while this one is answered."""

    def __init__(self, session: ReviewSession, minutes: float) -> None:
        self._session, self._minutes = session, minutes
        self._claims = session.review.claims
        self._held: Ints = np.empty(0, np.int64)
        self._ahead: Future[Ints] | None = None

    def held(self) -> Ints:
        """The positions that are still this reviewer's to answer. It waits for nothing."""
        session, queue = self._session, self._session.queue
        if not session.claiming:
            return self._choose()
        if self._ahead and self._ahead.done():
            self._collect()
        held = self._held[session.askable[self._held]]
        keys = pair_keys(queue.left[held], queue.right[held])
        self._held = held = held[np.isin(keys, self._claims.mine(session.run))]
        slow = session.review.store.settings.in_folder and queue.grouping is None
        due = slow and 0 < len(held) <= BATCH // 2 and not self._ahead
        if due and len(more := self._choose(_LOOK_AHEAD)):
            self._ahead = session.review.store.outbox.later(partial(self._extend, held, more))
        return held

    def renewed(self) -> Ints:
        """Those held, or else a new claim's."""
        self._collect()
        session, queue = self._session, self._session.queue
        while not len(held := self.held()) and session.claiming and len(batch := self._choose()):

            def still_free(batch: Ints = batch) -> bool:
                session.catch_up()
                return len(session.free(batch)) == len(batch)

            try:
                left, right = queue.left[batch], queue.right[batch]
                self._claims.take(session.run, left, right, still_free, self._minutes)
            except Taken:
                session.catch_up()
            else:
                self._held = batch
                return batch
        return held

    def release(self) -> None:
        if self._session.claiming:
            self._collect()
            self._claims.release(self._session.run)

    def _extend(self, held: Ints, more: Ints) -> Ints:
        """On the outbox's thread, so it reads only rows that never change."""
        queue, rows = self._session.queue, np.append(held, more)
        left, right, count = queue.left[rows], queue.right[rows], len(held) + BATCH
        return rows[self._claims.take_first(queue.run, left, right, count, self._minutes)]

    def _collect(self) -> None:
        """Wait for the claim under way. If it failed, another is made when needed."""
        ahead, self._ahead = self._ahead, None
        if ahead and not ahead.cancelled() and ahead.exception() is None:
            self._held = ahead.result()
            self._session.catch_up()

    def _choose(self, count: int = BATCH) -> Ints:
        """The next few distinct questions that are free, and not held already."""
        session, queue = self._session, self._session.queue
        askable = session.askable
        askable[self._held] = False
        waiting = np.flatnonzero(askable)
        for start in range(0, len(waiting), _LOOK_AHEAD):
            rows = session.free(waiting[start : start + _LOOK_AHEAD])
            if len(rows):
                subjects = queue.subjects(session.state, queue.left[rows], queue.right[rows])
                return rows[firsts(subjects)[:count]]
        return waiting[:0]
