"""The table of events, on SQLite or PostgreSQL. It stores entries and judges none."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from cutline.errors import CutlineError, InputError, Refused
from cutline.store import logins
from cutline.store.chain import Entry
from cutline.store.events import KINDS
from cutline.store.settings import Settings

LEDGER = "ledger.sqlite"
PAGE = 10_000
"""Entries read at once. SQLite makes writers wait for a reader, so no read may be long."""
RECENT = 500
"""How many of the latest routine events a read checks. A write checks only the last, because
colleagues are waiting for the lock. `verify` checks them all."""


class Disconnected(Refused):
    """The team's database cannot be reached. Repeating the same action later is safe."""


class LoginNeeded(InputError):
    """The team's database wants another user name or password."""


class Row(NamedTuple):
    """An event with its payload still as JSON text, and its time as ISO 8601 text."""

    sequence: int
    time: str
    actor: str
    payload: str


class Ledger:
    def __init__(self, engine: sa.Engine, name: str, place: str) -> None:
        self._engine = engine
        self.place = place
        self.shared = engine.name == "postgresql"
        self._table = table = sa.Table(
            name,
            sa.MetaData(),
            sa.Column("sequence", sa.Integer, primary_key=True, autoincrement=False),
            *(sa.Column(field, sa.Text, nullable=False) for field in Entry._fields[1:]),
            sa.Index(f"{name}_kind", "kind", "sequence"),
        )
        # Statements on the path of every decision are built once.
        sequence, after = table.c.sequence, sa.bindparam("after", type_=sa.Integer)
        self._last = sa.select(sa.func.max(sequence)).correlate(None)
        self._insert = table.insert()
        self._next = table.select().where(sequence >= after).order_by(sequence).limit(RECENT)
        self._rows = (
            sa.select(*(table.c[field] for field in Row._fields))
            .where(table.c.kind == sa.bindparam("kind"), sequence > after)
            .where(sequence <= sa.bindparam("until"))
            .order_by(sequence)
        )
        # An advisory lock queues writers fairly and needs no right beyond SELECT and INSERT.
        self._lock = (
            sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(name)))
            if self.shared
            else sa.text("BEGIN IMMEDIATE")
        )

    @classmethod
    def of(cls, folder: Path, settings: Settings) -> "Ledger":
        if settings.database is not None:
            return cls.at(logins.recall(settings.database), settings.table)
        path = folder.resolve() / LEDGER
        if not path.is_file():
            raise Refused(f"{path} is missing. Restore the project from a backup.")

        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
            # The rollback journal, unlike WAL, can be read from another computer.
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("PRAGMA fullfsync = ON")
            return connection

        engine = sa.create_engine(
            "sqlite://", creator=connect, poolclass=sa.QueuePool, hide_parameters=True
        )
        return cls(engine, settings.table, str(path))

    @classmethod
    def at(cls, url: sa.URL, name: str) -> "Ledger":
        """A ledger on a PostgreSQL server."""
        try:
            engine = sa.create_engine(
                url,
                hide_parameters=True,
                isolation_level="READ COMMITTED",
                connect_args={"connect_timeout": 5, "tcp_user_timeout": 15_000},
            )
        except ImportError:
            raise InputError(
                'A shared project needs the PostgreSQL driver: pip install "psycopg[binary]"'
            ) from None
        return cls(engine, name, logins.public(url))

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise self._explain(error) from None

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that holds the write lock, and is on disk when the block ends."""
        with self.reading() as connection, connection.begin():
            connection.execute(self._lock)
            yield connection

    def create(self, connection: sa.Connection) -> None:
        self._table.create(connection, checkfirst=True)

    def let_in(self, connection: sa.Connection, role: str) -> None:
        """Let a PostgreSQL role read and append, but not change or delete."""
        quote = self._engine.dialect.identifier_preparer.quote_identifier
        grant = f"GRANT SELECT, INSERT ON {quote(self._table.name)} TO {quote(role)}"
        connection.exec_driver_sql(grant)

    def append(self, connection: sa.Connection, entries: Sequence[Entry]) -> None:
        if entries:
            connection.execute(self._insert, [entry._asdict() for entry in entries])

    def length(self, connection: sa.Connection) -> int:
        return connection.scalar(self._last) or 0

    def landmarks(self, connection: sa.Connection, after: int, seen: int) -> list[Entry]:
        """From `after` on: those that are not routine, the one numbered `seen`, the last few."""
        if after and len(found := connection.execute(self._next, {"after": after}).all()) < RECENT:
            return list(map(Entry._make, found))
        sequence, kind = self._table.c.sequence, self._table.c.kind
        routine = [name for name, action in KINDS.items() if action.routine]
        # Each part reads only an index, which is a small share of the table.
        wanted = sa.union(
            sa.select(sequence).where(kind.not_in(routine)),
            sa.select(sequence).where(sequence == seen),
            sa.select(sequence).where(sequence > self._last.scalar_subquery() - RECENT),
        )
        query = self._table.select().where(sequence.in_(wanted), sequence >= after)
        return list(map(Entry._make, connection.execute(query.order_by(sequence))))

    def entry(self, connection: sa.Connection, sequence: int) -> Entry | None:
        query = self._table.select().where(self._table.c.sequence == sequence)
        return next(map(Entry._make, connection.execute(query).all()), None)

    def pages(self, after: int | None = None, until: int | None = None) -> Iterator[list[Entry]]:
        """Every entry in order, a page at a time."""
        sequence = self._table.c.sequence
        query = self._table.select().order_by(sequence).limit(PAGE)
        if until is not None:
            query = query.where(sequence <= until)
        while True:
            with self.reading() as connection:
                found = connection.execute(
                    query if after is None else query.where(sequence > after)
                )
                page = list(map(Entry._make, found.all()))
            if not page:
                return
            yield page
            after = page[-1].sequence

    def of_kind(self, kind: str, after: int, until: int) -> list[Entry]:
        query = self._rows.with_only_columns(*self._table.c)
        with self.reading() as connection:
            found = connection.execute(query, {"kind": kind, "after": after, "until": until})
            return list(map(Entry._make, found.all()))

    def rows(self, kind: str, after: int, until: int) -> list[Row]:
        with self.reading() as connection:
            found = connection.execute(self._rows, {"kind": kind, "after": after, "until": until})
            # In parts, so that the driver's rows die young and cost the collector nothing.
            return [Row._make(row) for part in found.partitions(200) for row in part]

    def close(self) -> None:
        self._engine.dispose()

    def _explain(self, error: DBAPIError) -> CutlineError:
        cause = str(error.orig).partition("\n")[0]
        if not self.shared:
            if any(word in cause for word in ("full", "I/O", "readonly", "locked", "unable")):
                return InputError(
                    f"The ledger cannot be written ({cause}), so nothing was recorded. "
                    "Check that the disk has room and that you may write there, then try again."
                )
            return Refused(f"{self.place} is damaged ({cause}). Restore it from a backup.")
        if "password" in cause or "authentication" in cause:
            return LoginNeeded(
                f"The database at {self.place} did not accept the login. Check the user name and "
                "password."
            )
        if "does not exist" in cause and isinstance(error, OperationalError):
            return InputError(f"There is no database at {self.place} ({cause}). Check its name.")
        if error.connection_invalidated or isinstance(error, OperationalError | InterfaceError):
            return Disconnected(
                f"The database at {self.place} cannot be reached ({cause}). "
                "Saved work is safe. Try again when it is back; nothing will be doubled."
            )
        return Refused(f"The database at {self.place} refused ({cause}). Ask its administrator.")
