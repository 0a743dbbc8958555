"""The end of the ledger, held in memory, so that asking what is new costs no query."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from cutline.store.chain import Entry
from cutline.store.ledger import Ledger, Row

LONGEST = 50_000


class Tail:
    """Every row after the event `start`, by kind. One thread extends it while others read."""

    def __init__(self, start: int = 0) -> None:
        self._start = self._end = start
        self._rows: defaultdict[str, list[Row]] = defaultdict(list)
        self._none_after: dict[str, int] = {}
        """By kind: no row of it lies between this event and `start`."""

    def extended(self, entries: Sequence[Entry]) -> "Tail":
        """With these entries, which rise and may have gaps. A gap starts a new tail."""
        tail = self
        for entry in entries:
            if entry.sequence > tail._end + 1 or tail._end - tail._start >= LONGEST:
                tail = Tail(max(entry.sequence - 1, tail._end))
            if entry.sequence > tail._end:
                row = Row(entry.sequence, entry.time, entry.actor, entry.payload)
                tail._rows[entry.kind].append(row)
                tail._end = entry.sequence
        return tail

    def rows(self, ledger: Ledger, kind: str, after: int, until: int) -> list[Row]:
        earlier = []
        if after < self._none_after.get(kind, self._start):
            earlier = ledger.rows(kind, after, self._start)
            self._none_after[kind] = earlier[-1].sequence if earlier else after
        held = self._rows[kind]
        first, last = (bisect_right(held, end, key=_sequence) for end in (after, until))
        return [row for row in earlier if row.sequence <= until] + held[first:last]


def _sequence(row: Row) -> int:
    return row.sequence
