"""A project's ledger and artifacts, as one person has them open."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from cutline.errors import InputError, Refused
from cutline.store.artifacts import Artifacts
from cutline.store.atomic import new_folder
from cutline.store.chain import Chain, Entry, EventRules, Head, Signer, Tampered, latest_believable
from cutline.store.events import KINDS, Action, Event
from cutline.store.lease import Lease
from cutline.store.ledger import LEDGER, RECENT, Disconnected, Ledger, LoginNeeded, Row
from cutline.store.memory import Memory
from cutline.store.scratch import sweep
from cutline.store.settings import FORMAT, SETTINGS, Settings, migrate
from cutline.store.tail import Tail

if TYPE_CHECKING:
    from sqlalchemy import Connection

__all__ = ["Disconnected", "EventRules", "Head", "Row", "Signer", "Store", "Tampered"]

K = TypeVar("K", bound=Action)
Check = Callable[[], None]

PATIENCE = (0.0, 0.1, 0.4, 1.0)
"""Seconds before each new try at a write whose connection dropped."""


class Store:
    """Reads answer from the ledger as last caught up; `refresh` and every write catch up."""

    def __init__(
        self, folder: Path, signer: Signer, new_rules: Callable[[], EventRules], settings: Settings
    ) -> None:
        self.folder = folder.absolute()
        self.signer = signer
        self.new_rules = new_rules
        self.artifacts = Artifacts(self.folder)
        self.settings = settings
        self.ledger = Ledger.of(self.folder, settings)
        self._memory = Memory(self.folder)
        self._lease: Lease | None = None
        self._lock = threading.RLock()
        self._chain = Chain(new_rules())
        self._head = self._chain.head
        self._events: list[Event[Action]] = []
        """Those that are not routine."""
        self._tail = Tail()
        self._in_doubt: list[Event[Action]] = []
        """A write whose commit was sent and never answered."""

    @classmethod
    def create(
        cls, folder: Path, signer: Signer, new_rules: Callable[[], EventRules], first: Action
    ) -> Store:
        """Start a project in a new or empty folder, which only its owner can read."""
        with new_folder(folder):
            lay_out(folder, [[Chain(new_rules()).seal(first, signer)[0]]])
            return cls.open(folder, signer, new_rules)

    @classmethod
    def open(cls, folder: Path, signer: Signer, new_rules: Callable[[], EventRules]) -> Store:
        store = cls(folder, signer, new_rules, Settings.read(folder))
        try:
            store.refresh()
            store._lease = Lease(store.folder, store.name_of(signer.public_key))
            store._obstacle()
            sweep(store.artifacts.folder)
        except BaseException as error:
            store.close()
            if isinstance(error, LoginNeeded):
                raise LoginNeeded(f"{error} Give your own with `cutline login`.") from None
            raise
        return store

    @property
    def rules(self) -> EventRules:
        """The rules after the latest event. Keep no reference: a failed write replaces them."""
        return self._chain.rules

    @property
    def head(self) -> Head:
        return self._head

    @property
    def read_only(self) -> str | None:
        """Why nothing can be recorded from this computer, if that is so."""
        return self._obstacle()

    def name_of(self, public_key: str) -> str:
        return self.rules.name_of(public_key)

    def events(self, kind: type[K], after: int = 0) -> list[Event[K]]:
        """The events of one kind after a sequence number, oldest first."""
        if not kind.routine:
            found = [e for e in self._events if e.sequence > after and type(e.action) is kind]
            return cast(list[Event[K]], found)
        entries = self.ledger.of_kind(kind.kind, after, self._head.sequence)
        return cast(list[Event[K]], [entry.event() for entry in entries])

    def latest(self, kind: type[K]) -> Event[K] | None:
        return next(reversed(self.events(kind)), None)

    def rows(self, kind: type[Action], after: int = 0) -> list[Row]:
        """Like `events`, but unparsed, for kinds that come in hundreds of thousands."""
        until = self._head.sequence
        return self._tail.rows(self.ledger, kind.kind, after, until)

    def pages(self, after: int = 0) -> Iterator[list[Entry]]:
        """Every entry up to the head, exactly as stored."""
        return self.ledger.pages(after, self._head.sequence)

    def refresh(self) -> bool:
        """Catch up with other people's events. True if there were any."""
        with self._lock:
            before = self._head
            self._follow_move()
            try:
                self._read()
            except Disconnected:
                # A pooled connection may only have outlived a restart of the server.
                self._read()
            if self._head != before:
                self._memory.keep(self._head)
            return self._head != before

    def forget_rows(self) -> None:
        """Read rows from the ledger again. Those held may have been read before it was verified."""
        with self._lock:
            self._tail = Tail(self._head.sequence)

    def record(
        self, action: K, signer: Signer | None = None, check: Check | None = None
    ) -> Event[K]:
        """Append one event, which is on disk when this returns.

        `check` runs inside the write lock, after catching up, and may raise to stop the write.
        """
        return self.record_all([action], signer, check)[0]

    def record_all(
        self, actions: Sequence[K], signer: Signer | None = None, check: Check | None = None
    ) -> list[Event[K]]:
        """Append all of the actions or none."""
        with self._lock:
            for pause in PATIENCE:
                try:
                    return self._write(actions, signer or self.signer, check)
                except Disconnected:
                    time.sleep(pause)
            return self._write(actions, signer or self.signer, check)

    def require_outside(self, path: Path) -> None:
        """Refuse an output path that would replace one of the project's own files."""
        path, folder = path.resolve(), self.folder.resolve()
        if path in (folder / LEDGER, folder / SETTINGS) or path.parent == folder / "artifacts":
            raise InputError(f"{path} belongs to the project itself. Choose another place.")

    def close(self) -> None:
        with self._lock:
            self.ledger.close()
            self.artifacts.close()
            if self._lease is not None:
                self._lease.release()
                self._lease = None

    def _obstacle(self) -> str | None:
        lease = self._lease
        return None if self.ledger.shared or lease is None else lease.take()

    def _follow_move(self) -> None:
        """Switch to the team's database if the project was shared while it was open here."""
        if not self.ledger.shared and (settings := Settings.read(self.folder)) != self.settings:
            self.ledger.close()
            self.ledger, self.settings = Ledger.of(self.folder, settings), settings
            if self._lease is not None:
                self._lease.release()

    def _read(self) -> None:
        with self.ledger.reading() as connection:
            self._catch_up(connection, RECENT)

    def _catch_up(self, connection: Connection, checked: int) -> None:
        """Follow every new event that is not routine, and the last `checked` of any kind."""
        seen = self._head if self._head.sequence else self._memory.recall()
        known = seen.sequence if seen else 0
        entries = self.ledger.landmarks(connection, self._head.sequence, known)
        if seen is not None and not any((e.sequence, e.hash) == seen for e in entries):
            raise self._memory.alarm(seen, self.ledger.length(connection))
        if not entries:
            raise Tampered(1, "it is missing, and the ledger is empty.")
        latest, unchecked = latest_believable(), entries[-1].sequence - checked
        for entry in entries:
            routine = entry.kind in KINDS and KINDS[entry.kind].routine
            skipped = routine and entry.sequence <= unchecked and entry.sequence != known
            if entry.sequence > self._chain.head.sequence and not skipped:
                event = entry.proven()
                self._chain.follow(entry, event, latest)
                if not routine:
                    self._events.append(event)
        self._publish(entries)

    def _write(self, actions: Sequence[K], signer: Signer, check: Check | None) -> list[Event[K]]:
        self._follow_move()
        if obstacle := self._obstacle():
            raise Refused(obstacle)
        before = None
        try:
            with self.ledger.writing() as connection:
                if not self.ledger.shared and Settings.read(self.folder) != self.settings:
                    raise Disconnected("The project was shared a moment ago. Try again.")
                self._catch_up(connection, 1)
                if landed := self._landed(connection, actions, signer):
                    return cast(list[Event[K]], landed)
                if check is not None:
                    check()
                before = replace(self._chain)
                sealed = [self._chain.seal(action, signer) for action in actions]
                entries, events = [entry for entry, _ in sealed], [event for _, event in sealed]
                self._migrate()
                for entry in entries:
                    self.artifacts.keep(entry.payload)
                self.ledger.append(connection, entries)
                self._in_doubt = events
        except BaseException:
            if before is not None and before.head != self._chain.head:
                self._roll_back(before)
            raise
        self._in_doubt = []
        self._events.extend(event for event in events if not event.action.routine)
        self._publish(entries)
        self._memory.keep(self._head)
        return cast(list[Event[K]], events)

    def _migrate(self) -> None:
        if self.settings.format < FORMAT:
            migrate(self.folder)
            self.settings = replace(self.settings, format=FORMAT)

    def _publish(self, entries: Sequence[Entry]) -> None:
        # The head moves last, so that a reader on another thread finds every row up to it.
        self._tail = self._tail.extended(entries)
        self._head = self._chain.head

    def _roll_back(self, chain: Chain) -> None:
        """The rules have applied events that were not committed, and they have no undo."""
        rules = self.new_rules()
        for event in self._events:
            rules.admit(event)
        self._chain = replace(chain, rules=rules)

    def _landed(
        self, connection: Connection, actions: Sequence[Action], signer: Signer
    ) -> list[Event[Action]]:
        """The write in doubt, if this one repeats it and it was committed after all."""
        events, self._in_doubt = self._in_doubt, []
        repeated = [(e.actor, e.action) for e in events] == [
            (signer.public_key, a) for a in actions
        ]
        if events and repeated:
            stored = self.ledger.entry(connection, events[-1].sequence)
            if stored is not None and stored.hash == events[-1].hash:
                return events
        return []


def lay_out(folder: Path, pages: Iterable[Sequence[Entry]]) -> None:
    """Make `folder` an SQLite project with these entries. It counts as one only once complete."""
    Artifacts(folder).folder.mkdir(mode=0o700, exist_ok=True)
    (folder / LEDGER).touch(0o600)
    with closing(Ledger.of(folder, Settings())) as ledger, ledger.writing() as connection:
        ledger.create(connection)
        for page in pages:
            ledger.append(connection, page)
    Memory(folder).forget()
    Settings().write(folder)
