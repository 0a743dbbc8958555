"""What becomes of the events on the losing branch, when a sync service has forked a folder's log.

Nobody can sign for another, so each author's program records their decisions anew when it next
opens the project. Whatever cannot be repeated, such as an approval, waits for an owner to set it
aside. Until then the ledger does not verify, so nothing is approved or released.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast

from cutline.errors import InputError
from cutline.store.chain import Entry, Tampered
from cutline.store.events import KINDS, Action, Recovered, SetAside
from cutline.store.folder import FolderLedger
from cutline.store.ledger import Ledger
from cutline.store.memory import Memory


@dataclass
class _Branch:
    common: int
    """The last event that it is known to share with the ledger."""
    entries: dict[int, Entry] = field(default_factory=dict)


class Fork:
    """The strays in a folder, and what the ledger says has been done about them."""

    def __init__(self, ledger: FolderLedger) -> None:
        self._ledger = ledger
        self.moved: dict[tuple[str, str], int] = {}
        """By author and old hash, the number of the event that repeats it."""
        self._set_aside: set[str] = set()
        for entry in ledger.of_kind(Recovered.kind, 0, ledger.length()):
            moved = cast(Recovered, entry.event().action).moved
            self.moved |= {(entry.actor, old): new for old, new in moved.items()}
        for entry in ledger.of_kind(SetAside.kind, 0, ledger.length()):
            self._set_aside |= set(cast(SetAside, entry.event().action).events)

    @classmethod
    def of(cls, ledger: Ledger) -> "Fork | None":
        return cls(ledger) if isinstance(ledger, FolderLedger) and ledger.stray_files else None

    @property
    def open(self) -> list[Entry]:
        """The strays that matter, and are neither recorded anew nor set aside."""
        return [
            entry
            for entry in self._ledger.strays
            if (entry.actor, entry.hash) not in self.moved and entry.hash not in self._set_aside
            if _fate(entry) != "dropped" and not self._ledger.holds(entry.sequence, entry.hash)
        ]

    def sentence(self, name_of: Callable[[str], str]) -> str:
        told = [entry for entry in self.open if _fate(entry) == "told"]
        counts = Counter(name_of(entry.actor) for entry in self.open if _fate(entry) != "told")
        waiting = ", ".join(f"{count:,} by {name}" for name, count in counts.items())
        parts = ["The log has forked, as it does in a sync folder, and left some events out."]
        if waiting:
            parts.append(f"These come back when their authors open the project: {waiting}.")
        if told:
            said = "; ".join(f"{name_of(entry.actor)} {_told(entry)}" for entry in told)
            parts.append(f"These must be done again: {said}.")
        return " ".join(parts)

    def repeats(self, author: str) -> list[Action]:
        """What to append now to bring back one person's strays, with the event that says so."""
        ledger, mine = self._ledger, {entry.hash for entry in self.open if entry.actor == author}
        anchors = {entry.hash: entry.sequence for entry in ledger.landmarks(0, 0)}
        branches: dict[str, _Branch] = {}
        actions: list[Action] = []
        moved: dict[str, int] = {}

        def number_now(branch: _Branch, number: int) -> int | None:
            if number <= branch.common:
                return number
            old = branch.entries.get(number)
            return old and (moved.get(old.hash) or self.moved.get((old.actor, old.hash)))

        for entry in ledger.strays:
            joins = ledger.holds(entry.sequence - 1, entry.previous)
            common = entry.sequence - 1 if joins else anchors.get(entry.anchor, 0)
            branch = branches[entry.hash] = branches.get(entry.previous) or _Branch(common)
            branch.entries[entry.sequence] = entry
            if entry.hash in mine and _fate(entry) == "repeated" and branch.common:
                action = entry.event().action
                numbers = {n: number_now(branch, getattr(action, n)) for n in action.event_numbers}
                if None not in numbers.values():
                    actions.append(action.model_copy(update=numbers))
                    moved[entry.hash] = ledger.length() + len(actions)
        return [*actions, Recovered(moved=moved)] if moved else []

    def explains(self, seen: str) -> bool:
        """Whether an event that the ledger lacks was lost to a fork, rather than cut off."""
        strays = self._ledger.strays
        if seen in self._set_aside or any(seen == old for _, old in self.moved):
            return True
        known = any(seen in (entry.hash, entry.previous) for entry in strays)
        return known and strays[0].sequence <= self._ledger.length()

    def tidy(self) -> None:
        """Remove the strays' files once all are dealt with. Those beyond the end may yet join."""
        ledger = self._ledger
        if ledger.strays and not self.open and ledger.strays[0].sequence <= ledger.length():
            ledger.files.remove(ledger.stray_files)


def accept_fork(ledger: Ledger, memory: Memory) -> None:
    """Let go of the head that this user last saw, if an honest fork is why the ledger lacks it."""
    if isinstance(ledger, FolderLedger) and (seen := memory.recall()):
        with ledger.reading():
            if ledger.holds(*seen) or not (first := ledger.entry(1)):
                return
        ledger.rescue()
        withdrawn = all(ledger.holds(*head) for head in memory.withdrawals(first.hash))
        if withdrawn and Fork(ledger).explains(seen.hash):
            memory.forget()


def lost_withdrawal(ledger: Ledger) -> bool:
    """Whether a revocation or the like is among the strays that are still open."""
    fork = Fork.of(ledger)
    return any(KINDS.get(entry.kind, Action).withdraws for entry in (fork.open if fork else ()))


def _fate(entry: Entry) -> str:
    return KINDS.get(entry.kind, Action).after_fork


def _told(entry: Entry) -> str:
    with suppress(Tampered, InputError):
        return entry.event().action.sentence()
    return "recorded what this version cannot read"
