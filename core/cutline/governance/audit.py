"""The ledger in plain sentences, as a table that can be filtered."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import cast

import pyarrow as pa
import pyarrow.compute as pc

from cutline.access.access import Access
from cutline.arrays import Ints
from cutline.progress import Progress, silent
from cutline.review.events import Decided
from cutline.store.chain import Entry
from cutline.store.events import Action
from cutline.store.store import Store

_SEALED = "gave a verdict, which is sealed until the blind review is done"
SCHEMA = pa.schema(
    {
        "sequence": pa.int64(),
        "time": pa.timestamp("us", "UTC"),
        "person": pa.string(),
        "kind": pa.string(),
        "action": pa.string(),
        "public_key": pa.string(),
        "hash": pa.string(),
    }
)


@dataclass(frozen=True)
class EventFilter:
    """Which events to show. `since` is included and `before` is not."""

    person: str | None = None
    kind: str | None = None
    """A kind, such as `thresholds.approved`, or its first word."""
    since: datetime | None = None
    before: datetime | None = None
    text: str = ""

    def apply(self, log: pa.Table) -> pa.Table:
        if self.person:
            log = log.filter(pc.equal(log["person"], self.person))
        if self.kind:
            family = pc.starts_with(log["kind"], f"{self.kind}.")
            log = log.filter(pc.or_(family, pc.equal(log["kind"], self.kind)))
        for limit, test in ((self.since, pc.greater_equal), (self.before, pc.less)):
            if limit is not None:
                log = log.filter(test(log["time"], pa.scalar(limit, log["time"].type)))
        for word in self.text.split():
            said, named = (
                pc.match_substring(log[name], word, ignore_case=True)
                for name in ("action", "person")
            )
            log = log.filter(pc.or_(said, named))
        return log

    def describe(self) -> str:
        parts = (
            self.person and f"by {self.person}",
            self.kind and f"of kind {self.kind}",
            self.since and f"from {self.since:%Y-%m-%d %H:%M %Z}",
            self.before and f"before {self.before:%Y-%m-%d %H:%M %Z}",
            self.text and f"containing “{self.text}”",
        )
        return ", ".join(part for part in parts if part)


class AuditLog:
    """Each event is put into words once, so a later call costs only what is new."""

    def __init__(
        self, store: Store, sealed: Callable[[], Ints], comment: Callable[[str], str]
    ) -> None:
        """`sealed` gives the events that hold a verdict which this user must not see yet.

        `comment` reads a decision's comment from its artifact.
        """
        self._store, self._sealed, self._comment = store, sealed, comment
        self._lock = threading.Lock()
        self._table = SCHEMA.empty_table()
        self._erasures = 0

    def table(self, progress: Progress = silent) -> pa.Table:
        """Every event, oldest first."""
        with self._lock:
            if self._erasures != (erasures := len(self._store.erasures())):
                self._table, self._erasures = SCHEMA.empty_table(), erasures
            last = self._table["sequence"][-1].as_py() if len(self._table) else 0
            for page in self._store.pages(after=last):
                self._table = pa.concat_tables([self._table, self._in_words(page)])
                progress("Reading the log", page[-1].sequence / self._store.head.sequence)
            return self._seal(self._table)

    def latest(self, count: int) -> pa.Table:
        """The last few events, to show while the rest are read."""
        pages = self._store.pages(after=self._store.head.sequence - count)
        return self._seal(self._in_words([entry for page in pages for entry in page]))

    def _seal(self, events: pa.Table) -> pa.Table:
        if not len(sealed := self._sealed()):
            return events
        said = pc.if_else(pc.is_in(events["sequence"], pa.array(sealed)), _SEALED, events["action"])
        return events.set_column(SCHEMA.names.index("action"), "action", said)

    def _in_words(self, entries: Sequence[Entry]) -> pa.Table:
        names = {key: self._store.name_of(key) for key in {entry.actor for entry in entries}}
        rows = (
            (
                e.sequence,
                e.time,
                names[e.actor],
                entry.kind,
                self._sentence(e.action),
                e.actor,
                e.hash,
            )
            for entry in entries
            for e in [entry.event()]
        )
        return pa.table(list(zip(*rows, strict=True)), schema=SCHEMA)

    def _sentence(self, action: Action) -> str:
        is_commented = isinstance(action, Decided) and action.comments and action.how != "imported"
        if is_commented and Access.of(self._store).may("questions"):
            return f"{action.sentence()}: {self._comment(cast(Decided, action).comments)}"
        return action.sentence()
