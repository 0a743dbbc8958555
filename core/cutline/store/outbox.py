"""Answers that are safe on this computer, on their way to a slow or absent shared folder.

A reviewer waits only for their own disk. One thread then records all that has gathered in one
commit. What a killed or disconnected program leaves is recorded when the project is next opened.
"""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cutline.errors import CutlineError, Refused
from cutline.store.atomic import atomic
from cutline.store.events import KINDS, Action, Event, Recovered
from cutline.store.home import kept_for
from cutline.store.ledger import Disconnected
from cutline.store.scratch import is_abandoned, scratch_name

if TYPE_CHECKING:
    from cutline.store.store import Store

T = TypeVar("T")
_UNOWNED = "unowned"
REST, LONGEST_REST = 10, 5.0
"""After a commit the thread rests so many times as long, up to so many seconds. A slow folder takes
only a few commits a second, and they must also serve colleagues who are waiting for one."""


@dataclass(frozen=True)
class _Posted:
    action: Action
    after: int
    """It can only be in the ledger after this event."""
    path: Path
    number: Future[int] = field(default_factory=Future)


class Outbox:
    """A file's name is its time and then, as for scratch, the process that will send it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = kept_for(store.folder, "outbox") / store.signer.public_key[:16]
        self._waiting: list[_Posted] = []
        self._sending = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "cutline-outbox")
        self._latest: Future[None] | None = None
        self._time = 0
        self._rested = 0.0
        self._hurry = threading.Event()

    def __len__(self) -> int:
        return len(self._waiting)

    def post(self, action: Action) -> Future[int]:
        """Keep a routine action safe now, and give its event's number once it has one.

        On any ledger but a shared folder, it is recorded at once.
        """
        store = self._store
        if not store.settings.in_folder:
            number: Future[int] = Future()
            number.set_result(store.record(action).sequence)
            return number
        after, payload = store.head.sequence, action.model_dump_json()
        store.rules.admit(Event(after + 1, store.now(), store.signer.public_key, action, ""))
        store.artifacts.keep(payload)
        hashes = {event.sequence: event.hash for event in store.events(Action)}
        cites = {name: hashes[getattr(action, name)] for name in action.event_numbers}
        letter = {"kind": action.kind, "payload": payload, "after": after, "cites": cites}
        self._time = max(time.time_ns(), self._time + 1)
        posted = _Posted(action, after, self._folder / f"{self._time:020d}_{scratch_name()}")
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic(posted.path, mode=0o600) as scratch:
            scratch.write_text(json.dumps(letter))
        self._waiting.append(posted)
        self.nudge()
        return posted.number

    def later(self, work: Callable[[], T]) -> Future[T]:
        """Do something with the ledger on the outbox's thread."""
        self._hurry.set()
        return self._thread.submit(work)

    def nudge(self) -> None:
        """Have whatever waits sent, without waiting for it."""
        latest = self._latest
        if self._waiting and (latest is None or latest.running() or latest.done()):
            self._latest = self._thread.submit(self._send)

    def flush(self) -> None:
        """Record all that waits. What the ledger refuses stays on disk for the next opening."""
        with self._sending:
            if not (batch := list(self._waiting)):
                return
            try:
                self._store.record_composed(
                    lambda: [posted.action for posted in batch if not self._number(posted)]
                )
            except Disconnected:
                raise
            except CutlineError as error:
                del self._waiting[: len(batch)]
                for posted in batch:
                    _disown(posted.path)
                    posted.number.set_exception(error)
                raise
            del self._waiting[: len(batch)]
            for posted in batch:
                posted.path.unlink(missing_ok=True)
                posted.number.set_result(self._number(posted))

    def resume(self) -> None:
        """Send what this user's earlier programs left."""
        for path in sorted(self._folder.glob("[0-9]*")):
            when, _, owner = path.name.partition("_")
            with suppress(OSError, ValueError, KeyError):
                if owner == _UNOWNED or is_abandoned(path):
                    action, after = self._read(path)
                    # Of two programs that try this at once, one fails.
                    mine = path.rename(path.with_name(f"{when}_{scratch_name()}"))
                    self._waiting.append(_Posted(action, after, mine))
        with suppress(Refused):
            self.flush()

    def close(self) -> None:
        self._hurry.set()
        self._thread.shutdown(cancel_futures=True)
        with suppress(CutlineError):
            self.flush()
        while self._waiting:
            _disown(self._waiting.pop().path)

    def _send(self) -> None:
        if self._hurry.wait(max(self._rested - time.monotonic(), 0)):
            self._hurry.clear()
        began = time.monotonic()
        self.flush()
        self._rested = time.monotonic() + min(REST * (time.monotonic() - began), LONGEST_REST)

    def _read(self, path: Path) -> tuple[Action, int]:
        """A fork may have renumbered the events that it cites."""
        letter, store = json.loads(path.read_bytes()), self._store
        numbers = {event.hash: event.sequence for event in store.events(Action)}
        for event in store.events(Recovered):
            numbers |= event.action.moved
        action = KINDS[letter["kind"]].model_validate_json(letter["payload"])
        cites = {name: numbers[digest] for name, digest in letter["cites"].items()}
        forked = store.latest(Recovered) is not None
        return action.model_copy(update=cites), 0 if forked else letter["after"]

    def _number(self, posted: _Posted) -> int:
        """The event that holds it, or 0. A write may have landed though it was never answered."""
        mine = self._store.signer.public_key, posted.action.model_dump_json()
        rows = self._store.rows(type(posted.action), posted.after)
        return next((row.sequence for row in rows if (row.actor, row.payload) == mine), 0)


def _disown(path: Path) -> None:
    with suppress(OSError):
        path.replace(path.with_name(f"{path.name.partition('_')[0]}_{_UNOWNED}"))
