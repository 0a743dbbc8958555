"""What every ledger offers, wherever it lives. A ledger stores entries and judges none."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from cutline.errors import InputError, Refused
from cutline.store.chain import Entry

LEDGER = "ledger.sqlite"
PAGE = 10_000
"""Entries read at once. SQLite makes writers wait for a reader, so no read may be long."""
RECENT = 500
"""How many of the latest routine events a read checks. A write checks only the last, because
colleagues may be waiting. `verify` checks them all."""


class Disconnected(Refused):
    """The ledger cannot be reached. Repeating the same action later is safe."""


class Overtaken(Disconnected):
    """A colleague's event took that place in the ledger first."""


class LoginNeeded(InputError):
    """The team's database wants another user name or password."""


class Row(NamedTuple):
    """An event with its payload still as JSON text, and its time as ISO 8601 text."""

    sequence: int
    time: str
    actor: str
    payload: str


class LedgerView(Protocol):
    """A ledger as it stands."""

    def length(self) -> int: ...

    def entry(self, sequence: int) -> Entry | None: ...

    def landmarks(self, after: int, seen: int) -> list[Entry]:
        """From `after` on: those that are not routine, the one numbered `seen`, the last few."""

    def append(self, entries: Sequence[Entry]) -> None:
        """Add all of them or none. A ledger with no lock may raise `Overtaken`."""


class Ledger(Protocol):
    shared: bool
    """Whether several computers may write at once."""

    def reading(self) -> AbstractContextManager[LedgerView]: ...

    def writing(self) -> AbstractContextManager[LedgerView]:
        """What is appended follows the last entry read, and is on disk when the block ends."""

    def pages(self, after: int | None = None, until: int | None = None) -> Iterator[list[Entry]]:
        """Every entry in order, a page at a time."""

    def of_kind(self, kind: str, after: int, until: int) -> list[Entry]: ...

    def rows(self, kind: str, after: int, until: int) -> list[Row]: ...

    def close(self) -> None: ...
