"""The ledger as a table: what SQLite and PostgreSQL have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from cutline.errors import CutlineError
from cutline.store.chain import Entry
from cutline.store.events import routine_kinds
from cutline.store.ledger import PAGE, RECENT, Row


class Statements:
    """The table, and the statements on the path of every decision, which are built once."""

    def __init__(self, name: str) -> None:
        self.table = table = sa.Table(
            name,
            sa.MetaData(),
            sa.Column("sequence", sa.Integer, primary_key=True, autoincrement=False),
            *(sa.Column(field, sa.Text, nullable=False) for field in Entry._fields[1:]),
            sa.Index(f"{name}_kind", "kind", "sequence"),
        )
        sequence, after = table.c.sequence, sa.bindparam("after", type_=sa.Integer)
        self.last = sa.select(sa.func.max(sequence)).correlate(None)
        self.insert = table.insert()
        self.next = table.select().where(sequence >= after).order_by(sequence).limit(RECENT)
        self.rows = (
            sa.select(*(table.c[field] for field in Row._fields))
            .where(table.c.kind == sa.bindparam("kind"), sequence > after)
            .where(sequence <= sa.bindparam("until"))
            .order_by(sequence)
        )


@dataclass(frozen=True)
class SqlView:
    connection: sa.Connection
    sql: Statements

    def create(self) -> None:
        self.sql.table.create(self.connection, checkfirst=True)

    def append(self, entries: Sequence[Entry]) -> None:
        if entries:
            self.connection.execute(self.sql.insert, [entry._asdict() for entry in entries])

    def length(self) -> int:
        return self.connection.scalar(self.sql.last) or 0

    def landmarks(self, after: int, seen: int) -> list[Entry]:
        if after and len(found := self.entries(self.sql.next, after=after)) < RECENT:
            return found
        table = self.sql.table
        sequence = table.c.sequence
        # Each part reads only an index, which is a small share of the table.
        wanted = sa.union(
            sa.select(sequence).where(table.c.kind.not_in(routine_kinds())),
            sa.select(sequence).where(sequence == seen),
            sa.select(sequence).where(sequence > self.sql.last.scalar_subquery() - RECENT),
        )
        query = table.select().where(sequence.in_(wanted), sequence >= after)
        return self.entries(query.order_by(sequence))

    def entry(self, sequence: int) -> Entry | None:
        table = self.sql.table
        return next(iter(self.entries(table.select().where(table.c.sequence == sequence))), None)

    def entries(self, query: sa.Executable, **values: object) -> list[Entry]:
        return list(map(Entry._make, self.connection.execute(query, values).all()))


class SqlLedger(ABC):
    shared: bool

    def __init__(self, name: str, lock: sa.Executable) -> None:
        self._sql, self._lock = Statements(name), lock

    @abstractmethod
    def _connect(self, *, writing: bool) -> sa.Connection: ...

    @abstractmethod
    def _explain(self, error: DBAPIError) -> CutlineError: ...

    @abstractmethod
    def close(self) -> None: ...

    @contextmanager
    def reading(self) -> Iterator[SqlView]:
        try:
            with self._connect(writing=False) as connection:
                yield SqlView(connection, self._sql)
        except DBAPIError as error:
            raise self._explain(error) from None

    @contextmanager
    def writing(self) -> Iterator[SqlView]:
        """A transaction that holds the write lock."""
        try:
            with self._connect(writing=True) as connection, connection.begin():
                connection.execute(self._lock)
                yield SqlView(connection, self._sql)
        except DBAPIError as error:
            raise self._explain(error) from None

    def pages(self, after: int | None = None, until: int | None = None) -> Iterator[list[Entry]]:
        sequence = self._sql.table.c.sequence
        query = self._sql.table.select().order_by(sequence).limit(PAGE)
        if until is not None:
            query = query.where(sequence <= until)
        while True:
            with self.reading() as view:
                page = view.entries(query if after is None else query.where(sequence > after))
            if not page:
                return
            yield page
            after = page[-1].sequence

    def of_kind(self, kind: str, after: int, until: int) -> list[Entry]:
        query = self._sql.rows.with_only_columns(*self._sql.table.c)
        with self.reading() as view:
            return view.entries(query, kind=kind, after=after, until=until)

    def rows(self, kind: str, after: int, until: int) -> list[Row]:
        with self.reading() as view:
            wanted = {"kind": kind, "after": after, "until": until}
            found = view.connection.execute(self._sql.rows, wanted)
            # In parts, so that the driver's rows die young and cost the collector nothing.
            return [Row._make(row) for part in found.partitions(200) for row in part]
