"""A project's ledger and artifacts, as one person has them open."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar, cast

from cutline.errors import InputError, Refused
from cutline.store import clock
from cutline.store.artifacts import Artifacts
from cutline.store.atomic import new_folder
from cutline.store.chain import Chain, Entry, EventRules, Head, Signer, Tampered
from cutline.store.copies import PLACES, confirm_place
from cutline.store.events import Action, Erased, Event
from cutline.store.follower import Follower
from cutline.store.forks import Fork, accept_fork
from cutline.store.lease import Lease
from cutline.store.ledger import (
    LEDGER,
    RECENT,
    Disconnected,
    LoginNeeded,
    Row,
)
from cutline.store.ledgers import open_ledger
from cutline.store.log_files import LOG
from cutline.store.memory import Memory
from cutline.store.outbox import Outbox
from cutline.store.scratch import sweep
from cutline.store.settings import SETTINGS, Settings
from cutline.store.tail import Tail
from cutline.store.writer import Check, Writer

__all__ = ["Disconnected", "EventRules", "Head", "Row", "Signer", "Store", "Tampered"]

K = TypeVar("K", bound=Action)


class Store:
    """Reads answer from the ledger as last caught up; `refresh` and every write catch up."""

    def __init__(
        self, folder: Path, signer: Signer, new_rules: Callable[[], EventRules], settings: Settings
    ) -> None:
        self.folder = folder.absolute()
        self.signer = signer
        self.new_rules = new_rules
        self.artifacts = Artifacts(self.folder, self.erasures)
        self.settings = settings
        self.ledger = open_ledger(self.folder, settings)
        self.clock = clock.FolderClock(self.folder)
        self.outbox = Outbox(self)
        self._follower = Follower(new_rules, Memory(self.folder))
        self._lease: Lease | None = None
        self._lock = threading.RLock()
        self._writer = Writer(self, self._follower, self._require_writable)

    @classmethod
    def create(
        cls, folder: Path, signer: Signer, new_rules: Callable[[], EventRules], first: Action
    ) -> Store:
        """Start a project in a new or empty folder, which only its owner can read."""
        with new_folder(folder):
            now = clock.FolderClock(folder).measured().believed()
            lay_out(folder, [[Chain(new_rules()).sign(first, signer, now)[0]]])
            return cls.open(folder, signer, new_rules)

    @classmethod
    def open(cls, folder: Path, signer: Signer, new_rules: Callable[[], EventRules]) -> Store:
        store = cls(folder, signer, new_rules, Settings.read(folder))
        try:
            accept_fork(store.ledger, Memory(store.folder))
            store.refresh()
            store._lease = Lease(store.folder, store.name_of(signer.public_key))
            if not store.read_only:
                store._resume()
            sweep(store.artifacts.folder)
            with suppress(InputError):  # An erasure may have been cut short.
                store.artifacts.remove_erased()
        except BaseException as error:
            store.close()
            if isinstance(error, LoginNeeded):
                raise LoginNeeded(f"{error} Give your own with `cutline login`.") from None
            raise
        return store

    @property
    def rules(self) -> EventRules:
        """The rules after the latest event. Keep no reference: a failed write replaces them."""
        return self._follower.chain.rules

    @property
    def head(self) -> Head:
        return self._follower.head

    @property
    def last_time(self) -> datetime:
        return datetime.fromisoformat(self._follower.chain.time)

    @property
    def read_only(self) -> str | None:
        """Why nothing can be recorded from this computer, if that is so."""
        log = self.folder / LOG
        if self.settings.in_folder and not os.access(log, os.W_OK) and log.exists():
            return "You may not write to the project's folder, so it is read-only."
        return self._leased_elsewhere()

    def now(self) -> datetime:
        """The time by which things expire: the latest that any clock, or the ledger, shows."""
        return max(self.clock.latest(), self.last_time)

    def name_of(self, public_key: str) -> str:
        return self.rules.name_of(public_key)

    def events(self, kind: type[K], after: int = 0) -> list[Event[K]]:
        """The events of one kind after a sequence number, oldest first.

        The kind `Action` gives all that are not routine.
        """
        if not kind.routine:
            later = (event for event in self._follower.events if event.sequence > after)
            return cast(list[Event[K]], [e for e in later if kind in (type(e.action), Action)])
        entries = self.ledger.of_kind(kind.kind, after, self.head.sequence)
        return cast(list[Event[K]], [entry.event() for entry in entries])

    def latest(self, kind: type[K]) -> Event[K] | None:
        return next(reversed(self.events(kind)), None)

    def erasures(self) -> list[Erased]:
        return [event.action for event in self.events(Erased)]

    def rows(self, kind: type[Action], after: int = 0) -> list[Row]:
        """Like `events`, but unparsed, for kinds that come in hundreds of thousands."""
        until = self.head.sequence
        return self._follower.tail.rows(self.ledger, kind.kind, after, until)

    def pages(self, after: int = 0) -> Iterator[list[Entry]]:
        """Every entry up to the head, exactly as stored."""
        return self.ledger.pages(after, self.head.sequence)

    def refresh(self) -> bool:
        """Catch up with other people's events. True if there were any."""
        with self._lock:
            before = self.head
            self._follow_move()
            try:
                self._read()
            except Disconnected:
                # A pooled connection may only have outlived a restart of the server.
                self._read()
            self.clock.measured()
            self.outbox.nudge()
            return self.head != before

    def forget_rows(self) -> None:
        """Read rows from the ledger again. Those held may have been read before it was verified."""
        with self._lock:
            self._follower.tail = Tail(self.head.sequence)

    def record(
        self, action: K, signer: Signer | None = None, check: Check | None = None
    ) -> Event[K]:
        """Append one event, which is on disk when this returns.

        `check` sees the ledger that the event will follow, and may raise to stop the write. It runs
        again if a colleague writes first.
        """
        return self.record_all([action], signer, check)[0]

    def record_all(
        self, actions: Sequence[K], signer: Signer | None = None, check: Check | None = None
    ) -> list[Event[K]]:
        """Append all of the actions or none, after whatever waits in the outbox."""
        self.outbox.flush()
        return self.record_composed(lambda: actions, signer, check)

    def record_composed(
        self,
        compose: Callable[[], Sequence[K]],
        signer: Signer | None = None,
        check: Check | None = None,
    ) -> list[Event[K]]:
        """Append actions that depend on the very ledger that they will follow."""
        with self._lock:
            return self._writer.record(compose, signer or self.signer, check)

    def require_outside(self, path: Path) -> None:
        """Refuse an output path that would replace one of the project's own files."""
        path, folder = path.resolve(), self.folder.resolve()
        own = (folder / LEDGER, folder / SETTINGS, folder / "artifacts", folder / LOG)
        if path in own or path.parent in own:
            raise InputError(f"{path} belongs to the project itself. Choose another place.")

    def close(self) -> None:
        self.outbox.close()
        with self._lock:
            self.ledger.close()
            self.artifacts.close()
            if self._lease is not None:
                self._lease.close()
                self._lease = None

    def _leased_elsewhere(self) -> str | None:
        return None if self.ledger.shared or self._lease is None else self._lease.take()

    def _resume(self) -> None:
        """Finish what a fork, a kill or an earlier version left undone."""
        if self.settings.database and not (self.folder / PLACES).exists():
            with suppress(OSError):
                confirm_place(self.folder)
        if Fork.of(self.ledger):
            me = self.signer.public_key
            with suppress(Refused):  # They stay as strays, which `faults` reports.
                self.record_composed(lambda: f.repeats(me) if (f := Fork.of(self.ledger)) else [])
            if fork := Fork.of(self.ledger):
                fork.tidy()
        if self.settings.in_folder:
            self.outbox.resume()

    def _follow_move(self) -> None:
        """Switch to the team's ledger if the project was shared while it was open here."""
        if not self.ledger.shared and (settings := Settings.read(self.folder)) != self.settings:
            ledger = open_ledger(self.folder, settings)
            with ledger.reading(), closing(self.ledger):
                self.ledger, self.settings = ledger, settings
            if self._lease is not None:
                self._lease.close()

    def _read(self) -> None:
        with self.ledger.reading() as ledger:
            self._follower.catch_up(ledger, RECENT)

    def _require_writable(self) -> None:
        self._follow_move()
        if obstacle := self._leased_elsewhere():
            raise Refused(obstacle)


def lay_out(
    folder: Path, pages: Iterable[Sequence[Entry]], seen: Head | None = None, restored: int = 0
) -> None:
    """Make `folder` an SQLite project with these entries. It counts as one only once complete.

    `seen` is a head that this user will expect to find in it. `restored` is that of `Settings`.
    """
    from cutline.store.sqlite import SqliteLedger

    Artifacts(folder).folder.mkdir(mode=0o700, exist_ok=True)
    (folder / LEDGER).touch(0o600)
    with closing(SqliteLedger(folder, Settings.table)) as ledger, ledger.writing() as view:
        view.create()
        for page in pages:
            view.append(page)
    memory = Memory(folder)
    memory.forget()
    if seen:
        memory.keep(seen)
    Settings(restored=restored).write(folder)
