"""What an honest mistake can leave wrong with a project, and the signed remedy for each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from cutline.errors import require_reason
from cutline.store import clock
from cutline.store.copies import COPY, confirm_place, is_copy
from cutline.store.events import Action, Cited, SetAside, TimeCorrected, WrittenOff
from cutline.store.folder import as_lines
from cutline.store.forks import Fork
from cutline.store.rewinds import note_rewind
from cutline.store.store import Store


@dataclass(frozen=True)
class Fault:
    text: str
    remedy: str
    """What mending it does, and when that is right."""
    apply: Callable[[str], object] | None = None
    """None if only something outside Cutline can mend it."""

    def mend(self, reason: str) -> None:
        reason = require_reason(reason)
        if self.apply is not None:
            self.apply(reason)


def faults(store: Store) -> list[Fault]:
    """In a copy, nothing else can be judged."""
    if store.settings.database and is_copy(store.folder):
        remedy = "If this is the team's own folder, moved or on a new drive, mending confirms it."
        return [Fault(COPY, remedy, lambda _: confirm_place(store.folder))]
    return [*_forked(store), *_misdated(store), *_missing(store)]


def _forked(store: Store) -> Iterator[Fault]:
    if (fork := Fork.of(store.ledger)) and (strays := fork.open):

        def set_aside(reason: str) -> None:
            kept, events = store.artifacts.put_bytes(as_lines(strays)), [e.hash for e in strays]
            store.record(SetAside(events=tuple(events), kept=kept, reason=reason))
            note_rewind(store.folder, store.head.sequence)
            fork_now = Fork.of(store.ledger)
            if fork_now:
                fork_now.tidy()

        remedy = "An owner's mending keeps them as a file, but they then count for nothing."
        yield Fault(fork.sentence(store.name_of), remedy, set_aside)


def _misdated(store: Store) -> Iterator[Fault]:
    last, hours = store.last_time, store.clock.error.total_seconds() / 3600
    if hours:
        gap = f"{abs(hours) / 24:,.0f} days" if abs(hours) > 48 else f"{abs(hours):.1f} hours"
        yield Fault(
            f"This computer's clock is {gap} {'behind' if hours > 0 else 'ahead of'} that of the "
            "project's drive. Approvals are judged by the later one.",
            "Put the wrong clock right.",
        )
    if last > store.clock.believed(last) + clock.SKEW:
        yield Fault(
            f"The log has reached {last:%Y-%m-%d %H:%M} UTC, which is ahead of this computer's "
            "clock. New events take that time, and approvals are judged by it.",
            "If this clock is right, an owner's mending sets the log's time back.",
            lambda reason: store.record(TimeCorrected(reason=reason)),
        )


def _missing(store: Store) -> Iterator[Fault]:
    cited = Cited()
    for event in store.events(Action):
        cited.follow(event.sequence, event.action)
    if lost := store.artifacts.missing(set(cited.first)):
        yield Fault(
            f"The project lacks {len(lost):,} of the files that its log cites, so nothing can be "
            "approved, released or backed up. Copy them into artifacts/ from a backup.",
            "If they are gone for good, an owner's mending writes them off.",
            lambda reason: store.record(WrittenOff(lost=lost, reason=reason)),
        )
