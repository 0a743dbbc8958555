"""How far an open project has read its ledger, and what it holds in memory from that."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cutline.store.chain import Chain, Entry, EventRules, Tampered
from cutline.store.events import KINDS, Action, Event
from cutline.store.ledger import LedgerView
from cutline.store.memory import Memory
from cutline.store.tail import Tail


class Follower:
    """One thread at a time moves it, while others read `head`, `events` and `tail`."""

    def __init__(self, new_rules: Callable[[], EventRules], memory: Memory) -> None:
        self._new_rules, self._memory = new_rules, memory
        self.chain = Chain(new_rules())
        """During a write it runs ahead of `head`."""
        self.head = self.chain.head
        self.events: list[Event[Action]] = []
        """Those that are not routine."""
        self.tail = Tail()

    def catch_up(self, ledger: LedgerView, checked: int) -> None:
        """Follow every new event that is not routine, and the last `checked` of any kind."""
        seen = self.head if self.head.sequence else self._memory.recall()
        known = seen.sequence if seen else 0
        entries = ledger.landmarks(self.head.sequence, known)
        if seen is not None and not any((e.sequence, e.hash) == seen for e in entries):
            raise self._memory.alarm(seen, ledger.length())
        if not entries:
            raise Tampered(1, "it is missing, and the ledger is empty.")
        unchecked = entries[-1].sequence - checked
        for entry in entries:
            routine = entry.kind in KINDS and KINDS[entry.kind].routine
            skipped = routine and entry.sequence <= unchecked and entry.sequence != known
            if entry.sequence > self.chain.head.sequence and not skipped:
                event = entry.proven()
                self.chain.follow(entry, event)
                self._hold(event)
        self.publish(entries)

    def publish(self, entries: Sequence[Entry], written: Sequence[Event[Action]] = ()) -> None:
        """Show readers the entries that the chain has moved over."""
        for event in written:
            self._hold(event)
        self.tail = self.tail.extended(entries)
        # The head moves last, so that a reader on another thread finds every row up to it.
        before, self.head = self.head, self.chain.head
        if self.head != before:
            self._memory.keep(self.head)

    def roll_back(self, before: Chain) -> None:
        """Forget events that were not committed. The rules have no undo, so they start again."""
        if before.anchor != self.chain.anchor:
            before = replace(before, rules=self._new_rules())
            for event in self.events:
                before.rules.admit(event)
        self.chain = before

    def _hold(self, event: Event[Action]) -> None:
        if not event.action.routine:
            self.events.append(event)
        if event.action.withdraws:
            self._memory.note_withdrawal(self.events[0].hash, event, self.chain.rules)
