"""What a team's lead does: write guidance, set known answers, and divide the queues."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.records.headers import listed
from cutline.records.interning import hash_text
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.runs.run import Run
from cutline.store.events import Event
from cutline.supervision.events import (
    MOST_REASONS,
    Assigned,
    GuidanceSet,
    KnownAnswersSet,
    Share,
)
from cutline.supervision.known import choose_known

ASSIGNABLE = ("borderline", "sample", "changed", "unsure", "merges")
"""The queues that hold the same pairs for everyone."""


class Supervision:
    def __init__(
        self,
        review: Review,
        analysts: Callable[[], Mapping[str, str]],
        evidence_pairs: Callable[[Run], Ints],
    ) -> None:
        """`analysts` gives each one's name by their key."""
        self.review, self.analysts, self._evidence_pairs = review, analysts, evidence_pairs
        self._store = review.store

    def guidance(self) -> list[Event[GuidanceSet]]:
        """Every version, the one in force last."""
        return self._store.events(GuidanceSet)

    def reasons(self) -> tuple[str, ...]:
        """The reason codes in force."""
        return next((event.action.reasons for event in self.guidance()[-1:]), ())

    def set_guidance(self, text: str, reasons: Sequence[str] = ()) -> None:
        codes = tuple(dict.fromkeys(filter(None, map(str.strip, reasons))))
        if len(codes) > MOST_REASONS or len(text) > 20_000:
            raise InputError(
                f"Guidance may have 20,000 characters and {MOST_REASONS} reason codes, one for "
                "each number key. Shorten it."
            )
        self._store.record(GuidanceSet(text=text.strip(), reasons=codes))

    def set_known_answers(self, practice: int = 10, checks: int = 20, every: int = 20) -> None:
        """Take a practice set and checks from this user's verdicts. Zeros end both."""
        if (run := self.review.runs.current) is None:
            raise InputError("The project has no records yet. Link records first.")
        if min(practice, checks) < 0 or every < 1:
            raise InputError("The numbers of pairs cannot be negative, nor the spacing below 1.")
        pairs = choose_known(self.review, run, self._evidence_pairs(run), practice, checks)
        self._store.record(KnownAnswersSet(records=run.scored.records, pairs=pairs, every=every))

    def assignments(self) -> dict[str, Event[Assigned]]:
        """Those in force, by queue."""
        latest = {event.action.queue: event for event in self._store.events(Assigned)}
        return {name: event for name, event in latest.items() if event.action.shares}

    def assign(
        self, queue: str, people: Mapping[str, int], outside: Mapping[str, int] | None = None
    ) -> None:
        """Divide a queue among analysts and outside reviewers by name, in these proportions."""
        if queue not in ASSIGNABLE:
            raise InputError(f"The queue “{queue}” cannot be assigned. Use {listed(ASSIGNABLE)}.")
        keys = {name.casefold(): (name, key) for key, name in self.analysts().items()}
        if unknown := [name for name in people if name.casefold() not in keys]:
            raise InputError(
                f"{listed(unknown)} is no analyst of this project. Its analysts are "
                f"{listed(self.analysts().values())}. Anyone else is an outside reviewer."
            )
        given = [(*keys[name.casefold()], parts) for name, parts in people.items()]
        given += [(name.strip(), "", parts) for name, parts in (outside or {}).items()]
        names = {name.casefold() for name, _, _ in given}
        if "" in names or len(names) < len(given) or not all(1 <= n <= 1000 for *_, n in given):
            raise InputError("Name each person once, with a share from 1 to 1,000.")
        shares = tuple(Share(name=name, key=key, parts=parts) for name, key, parts in given)
        self._store.record(Assigned(queue=queue, shares=shares))

    def shares(self, queue: Queue) -> dict[Share, Queue]:
        """Each assignee's part. A pair goes by its ids, as an update renumbers the records."""
        if (event := self.assignments().get(queue.name)) is None:
            return {}
        shares = event.action.shares
        ids = queue.run.records.ids
        mixed = (hash_text(ids.take(queue.left)) + hash_text(ids.take(queue.right))) * _ODD
        lots = ((mixed ^ mixed >> np.uint64(32)) * _ODD >> np.uint64(32)).astype(np.int64)
        ends = np.cumsum([share.parts for share in shares])
        owner = np.searchsorted(ends, lots * ends[-1] >> 32, side="right")
        return {
            share: replace(queue, left=queue.left[owner == n], right=queue.right[owner == n])
            for n, share in enumerate(shares)
        }

    def part_for(self, queue: Queue, name: str) -> Queue:
        shares = {share.name.casefold(): part for share, part in self.shares(queue).items()}
        if name.casefold() not in shares:
            raise InputError(
                f"No share of “{queue.title}” is assigned to {name}. Assign one first."
            )
        return shares[name.casefold()]

    def mine(self, queue: Queue, leads: bool) -> Queue:
        """This user's part. With no share, a lead has the whole queue and anyone else none."""
        shares = self.shares(queue)
        for share, part in shares.items():
            if share.key == self.review.me.key:
                return replace(part, title=f"{queue.title}: your share")
        if shares and not leads:
            return replace(queue, left=queue.left[:0], right=queue.right[:0])
        return queue


_ODD = np.uint64(0x9E3779B97F4A7C15)
