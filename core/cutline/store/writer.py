"""Appending events: judged on the very ledger that they follow, retried, and never doubled."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar, cast

from cutline.errors import Refused
from cutline.store.chain import Signer
from cutline.store.copies import COPY, is_copy
from cutline.store.events import Action, Event
from cutline.store.follower import Follower
from cutline.store.ledger import Disconnected, LedgerView, Overtaken
from cutline.store.settings import FORMAT, Settings, migrate

if TYPE_CHECKING:
    from cutline.store.store import Store

K = TypeVar("K", bound=Action)
Check = Callable[[], None]

PATIENCE = (0.0, 0.1, 0.4, 1.0)
"""Seconds before each new try at a write whose connection dropped."""
RACING = 90
"""Seconds for which a write may keep losing to colleagues. It outlasts a network's caches."""


class Writer:
    """For one thread at a time. `prepare` runs before each try, and may refuse it."""

    def __init__(self, store: Store, follower: Follower, prepare: Check) -> None:
        self._store, self._follower, self._prepare = store, follower, prepare
        self._in_doubt: list[Event[Action]] = []
        """A write whose commit was sent and never answered."""

    def record(
        self, compose: Callable[[], Sequence[K]], signer: Signer, check: Check | None
    ) -> list[Event[K]]:
        pauses, deadline = list(PATIENCE), time.monotonic() + RACING
        while True:
            began = time.monotonic()
            try:
                return self._write(compose, signer, check)
            except Overtaken:
                if began > deadline:
                    raise
                time.sleep(random.uniform(0, 0.01 + (time.monotonic() - began) / 2))
            except Disconnected:
                if not pauses:
                    raise
                time.sleep(pauses.pop(0))

    def _write(
        self, compose: Callable[[], Sequence[K]], signer: Signer, check: Check | None
    ) -> list[Event[K]]:
        self._prepare()
        store = self._store
        store.clock.measured()
        follower, before = self._follower, None
        try:
            with store.ledger.writing() as ledger:
                if not store.ledger.shared and Settings.read(store.folder) != store.settings:
                    raise Disconnected("The project was shared a moment ago. Try again.")
                follower.catch_up(ledger, 1)
                actions = compose()
                if landed := self._landed(ledger, actions, signer):
                    return cast(list[Event[K]], landed)
                if check is not None:
                    check()
                cites = store.settings.database and any(action.artifacts() for action in actions)
                if cites and is_copy(store.folder):
                    raise Refused(COPY)
                before, now = replace(follower.chain), store.clock.believed(store.last_time)
                signed = [follower.chain.sign(action, signer, now) for action in actions]
                entries, events = [entry for entry, _ in signed], [event for _, event in signed]
                if store.settings.format < FORMAT:
                    migrate(store.folder)
                    store.settings = replace(store.settings, format=FORMAT)
                for entry in entries:
                    store.artifacts.keep(entry.payload)
                self._in_doubt = events
                ledger.append(entries)
        except BaseException:
            if before is not None:
                follower.roll_back(before)
            raise
        self._in_doubt = []
        follower.publish(entries, events)
        return cast(list[Event[K]], events)

    def _landed(
        self, ledger: LedgerView, actions: Sequence[Action], signer: Signer
    ) -> list[Event[Action]]:
        """The write in doubt, if this one repeats it and it was committed after all."""
        events, self._in_doubt = self._in_doubt, []
        repeated = [(e.actor, e.action) for e in events] == [
            (signer.public_key, a) for a in actions
        ]
        if events and repeated:
            stored = ledger.entry(events[-1].sequence)
            if stored is not None and stored.hash == events[-1].hash:
                return events
        return []
