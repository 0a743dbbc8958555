"""A table or a query in a database, as an extract. Its address is never stored or shown."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from cutline.errors import InputError
from cutline.records.reading import Reading, check_width
from cutline.records.typed import as_text

if TYPE_CHECKING:
    from sqlalchemy import URL

_ADDRESS = re.compile(r"[a-z][\w+]+://", re.I)
_SELECT = re.compile(r"(?is)\s*(?:(\w+)\s*=)?\s*((?:select|with)\s.*)")
_READ_ONLY = {"sqlite": "PRAGMA query_only = 1", "postgresql": "SET TRANSACTION READ ONLY"}
_ROWS = 1 << 16
_FORM = "postgresql://user@host/name#people, or sqlite:///people.db#adults=SELECT * FROM people"


@dataclass(frozen=True)
class Query:
    """`what` is a table, `schema.table`, or a SELECT, which `name=` may precede."""

    address: str = field(repr=False)
    what: str
    password: str = field(default="", repr=False)
    """If the address has none."""

    @classmethod
    def parse(cls, source: object) -> "Query | None":
        """From `ADDRESS#WHAT`. None for anything that is no database address."""
        if not isinstance(source, str) or not _ADDRESS.match(source):
            return None
        address, _, what = source.partition("#")
        return cls(address, what)

    def __post_init__(self) -> None:
        # Any more after the # may be the rest of a password.
        if not (_SELECT.fullmatch(self.what) or re.fullmatch(r"\w[\w .$-]*", self.what.strip())):
            raise InputError(
                f"Name a table or give a SELECT after the database’s address, as in {_FORM}. "
                "Write a # in the password as %23."
            )

    @property
    def name(self) -> str:
        """The source's name."""
        select = _SELECT.fullmatch(self.what)
        return (select[1] or "query") if select else self.what.strip().rpartition(".")[2]


def read_query(query: Query) -> Reading:
    """In a transaction that is never committed, and read-only in SQLite and PostgreSQL."""
    import sqlalchemy as sa

    url = _url(query.address)
    url = url.set(password=query.password) if query.password else url
    try:
        engine = sa.create_engine(url, poolclass=sa.NullPool)
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        raise InputError(
            f"The driver for {url.drivername} is not installed ({error}). Install it, or export "
            "the table to a file."
        ) from None
    try:
        with engine.connect() as connection:
            if guard := _READ_ONLY.get(url.get_backend_name()):
                connection.exec_driver_sql(guard)
            connection.execution_options(no_parameters=True, stream_results=True)
            if select := _SELECT.fullmatch(query.what):
                result = connection.exec_driver_sql(select[2])
            else:
                table = sa.table(query.name, schema=query.what.strip().rpartition(".")[0] or None)
                result = connection.execute(sa.select(sa.text("*")).select_from(table))
            names = list(result.keys())
            check_width(query.name, len(names))
            parts = [list(map(_text, zip(*rows, strict=True))) for rows in result.partitions(_ROWS)]
    except sa.exc.SQLAlchemyError as error:
        cause = str(getattr(error, "orig", None) or error).splitlines()[0].rstrip(".")
        raise InputError(
            f"Cannot read “{query.name}” from the database: {cause}. Check the address, your "
            "login and the table or query."
        ) from None
    columns = [pa.chunked_array([p[n] for p in parts], pa.string()) for n in range(len(names))]
    return Reading(query.name, pa.Table.from_arrays(columns, names=names), form="Database")


def _url(address: str) -> "URL":
    import sqlalchemy as sa

    try:
        url = sa.make_url(address.strip())
    except (sa.exc.ArgumentError, ValueError):
        url = None
    # An unescaped @ would put part of the password in the host, and so in a message.
    if url is None or "@" in (url.host or ""):
        raise InputError(f"The address must look like {_FORM}. Write an @ in a password as %40.")
    if url.drivername in ("postgres", "postgresql"):
        waits = {"connect_timeout": "10", **url.query}
        return url.set(drivername="postgresql+psycopg", query=waits)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        raise InputError(f"There is no file {url.database}. Check the path.")
    return url


def _text(cells: tuple[Any, ...]) -> pa.Array:
    try:
        return as_text(pa.array(cells))
    except (pa.ArrowException, OverflowError):
        # SQLite lets one column hold numbers and text.
        return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())
