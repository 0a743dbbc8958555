"""A team's ledger as a table on a PostgreSQL server."""

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError

from cutline.errors import CutlineError, InputError, Refused
from cutline.store import logins
from cutline.store.ledger import Disconnected, LoginNeeded
from cutline.store.sql import SqlLedger, SqlView

_SCHEMA = sa.text(
    "SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
    "WHERE relname = :table ORDER BY pg_table_is_visible(c.oid) DESC"
)
"""Each user may have a search path of their own, so the table is found by its random name."""


class PostgresLedger(SqlLedger):
    shared = True

    def __init__(self, url: sa.URL, name: str) -> None:
        # An advisory lock queues writers fairly and needs no right beyond SELECT and INSERT.
        super().__init__(name, sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(name))))
        self._name, self._place = name, logins.public(url)
        self._schema: str | None = None
        options = {
            "connect_timeout": 5,
            "tcp_user_timeout": 15_000,
            "client_encoding": "utf8",
            "prepare_threshold": None,  # A pooler may give each transaction another session.
        }
        try:
            self._engine = sa.create_engine(
                url, hide_parameters=True, isolation_level="READ COMMITTED", connect_args=options
            )
        except ImportError:
            raise InputError(
                'A database needs the PostgreSQL driver: pip install "psycopg[binary]"'
            ) from None

    def require_unicode(self, view: SqlView) -> None:
        """SQL_ASCII will do, because it keeps whatever bytes it is given."""
        encoding = view.connection.scalar(sa.text("SHOW server_encoding"))
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise InputError(
                f"The database at {self._place} stores text as {encoding}, which cannot hold every "
                "name and comment. Ask its administrator for one with the encoding UTF8."
            )

    def let_in(self, view: SqlView, role: str) -> None:
        """Let a PostgreSQL role read and append, but not change or delete."""
        connection, quote = view.connection, self._engine.dialect.identifier_preparer.quote
        schema = connection.scalar(_SCHEMA, {"table": self._name})
        who = self._engine.dialect.identifier_preparer.quote_identifier(role)
        table = f"{quote(schema)}.{quote(self._name)}"
        connection.exec_driver_sql(f"GRANT SELECT, INSERT ON {table} TO {who}")
        enters = sa.select(sa.func.has_schema_privilege(role, schema, "USAGE"))
        if not connection.scalar(enters):
            connection.exec_driver_sql(f"GRANT USAGE ON SCHEMA {quote(schema)} TO {who}")
        if not connection.scalar(enters):
            raise Refused(
                f"The role {role} may not use the schema {schema}, and you cannot allow it. "
                "Ask the database's administrator to."
            )

    def close(self) -> None:
        self._engine.dispose()

    def _connect(self, *, writing: bool) -> sa.Connection:
        if self._schema is None:
            with self._engine.connect() as connection:
                self._schema = connection.scalar(_SCHEMA, {"table": self._name})
        return self._engine.connect().execution_options(schema_translate_map={None: self._schema})

    def _explain(self, error: DBAPIError) -> CutlineError:
        cause, place = str(error.orig).partition("\n")[0], self._place
        if "password" in cause or "authentication" in cause:
            return LoginNeeded(
                f"The database at {place} did not accept the login. Check the user name and "
                "password."
            )
        if getattr(error.orig, "sqlstate", None) == "22P05":
            return InputError(
                f"The database at {place} cannot store a character of this, so nothing was "
                "recorded. Back the project up, restore it, and share it with a UTF8 database."
            )
        if "does not exist" in cause and isinstance(error, OperationalError):
            return InputError(f"There is no database at {place} ({cause}). Check its name.")
        if error.connection_invalidated or isinstance(error, OperationalError | InterfaceError):
            return Disconnected(
                f"The database at {place} cannot be reached ({cause}). "
                "Saved work is safe. Try again when it is back; nothing will be doubled."
            )
        return Refused(f"The database at {place} refused ({cause}). Ask its administrator.")
