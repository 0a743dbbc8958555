"""Batches that reviewers hold, so that none does another's work."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import Refused
from cutline.review.events import Claimed
from cutline.runs.run import Run
from cutline.store.store import Store

MINUTES = 30.0


class Taken(Refused):
    """Another reviewer claimed or decided part of a batch first."""


@dataclass(frozen=True, eq=False)
class Claim:
    """One reviewer's batch."""

    reviewer: str
    records: str
    keys: Ints
    expires: datetime


class Claims:
    """Each reviewer's latest claim, caught up from the ledger on every use."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._read: tuple[int, dict[str, Claim]] = (0, {})

    def active(self, run: Run) -> list[Claim]:
        """The claims on a run's records that are neither released nor expired."""
        after, claims = self._read
        if rows := self._store.rows(Claimed, after=after):
            claims = dict(claims)
            for _, time, actor, payload in {row.actor: row for row in rows}.values():
                action = Claimed.model_validate_json(payload)
                keys = pair_keys(*np.array(action.pairs, np.int64).reshape(-1, 2).T)
                expires = datetime.fromisoformat(time) + timedelta(minutes=action.minutes)
                claims[actor] = Claim(actor, action.records, keys, expires)
            self._read = (rows[-1].sequence, claims)
        now = self._store.clock.believed()
        return [
            claim
            for claim in claims.values()
            if claim.records == run.scored.records and len(claim.keys) and claim.expires > now
        ]

    def mine(self, run: Run) -> Ints:
        """The keys of the pairs that this reviewer holds."""
        return self._keys(run, mine=True)

    def others(self, run: Run) -> Ints:
        """The keys of the pairs that other reviewers hold."""
        return self._keys(run, mine=False)

    def take(
        self, run: Run, left: Ints, right: Ints, still_open: Callable[[], bool], minutes: float
    ) -> None:
        """Claim a batch. Raises `Taken` if part of it is not free as the event is written."""

        def check() -> None:
            if np.isin(pair_keys(left, right), self.others(run)).any() or not still_open():
                raise Taken("Another reviewer took part of this batch. Claim the next one.")

        self._store.record(_claim(run, left, right, minutes), check=check)

    def take_first(self, run: Run, left: Ints, right: Ints, count: int, minutes: float) -> Ints:
        """Claim the first `count` of these pairs that no colleague holds, and say which.

        They are chosen as the event is written, so reviewers who ask at once all succeed.
        """
        free = np.empty(0, np.int64)

        def compose() -> list[Claimed]:
            nonlocal free
            free = np.flatnonzero(~np.isin(pair_keys(left, right), self.others(run)))[:count]
            return [_claim(run, left[free], right[free], minutes)]

        self._store.outbox.flush()
        self._store.record_composed(compose)
        return free

    def release(self, run: Run) -> None:
        """Give back this reviewer's batch, if they hold one."""
        if len(self.mine(run)):
            self._store.record(Claimed(records=run.scored.records, pairs=(), minutes=0))

    def _keys(self, run: Run, *, mine: bool) -> Ints:
        me = self._store.signer.public_key
        held = [claim.keys for claim in self.active(run) if (claim.reviewer == me) == mine]
        return np.concatenate([np.empty(0, np.int64), *held])


def _claim(run: Run, left: Ints, right: Ints, minutes: float) -> Claimed:
    pairs = tuple(zip(left.tolist(), right.tolist(), strict=True))
    return Claimed(records=run.scored.records, pairs=pairs, minutes=minutes)
