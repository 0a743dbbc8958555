"""The ledger of a project that is not shared: one SQLite file in its folder.

Where network locks fail, a reader takes a writer's journal for a crashed program's, and rolls the
write back. So reads go through a connection that cannot write, and only a computer that holds the
lease rolls a journal back.
"""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from cutline.errors import CutlineError, InputError, Refused
from cutline.store.lease import Held, Lease, other_holders
from cutline.store.ledger import LEDGER
from cutline.store.sql import SqlLedger

WAITS = (0.01, 0.03, 0.1, 0.3, 1.0)
"""Seconds to wait for another computer's write to end."""


class SqliteLedger(SqlLedger):
    shared = False

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(name, sa.text("BEGIN IMMEDIATE"))
        self._path = folder.resolve() / LEDGER
        if not self._path.is_file():
            raise Refused(f"{self._path} is missing. Restore the project from a backup.")
        self._reader, self._writer = self._engine("ro"), self._engine("rw")

    def close(self) -> None:
        self._reader.dispose()
        self._writer.dispose()

    def _engine(self, mode: str) -> sa.Engine:
        # `Path.as_uri` would make a Windows server's name the host, which SQLite refuses.
        path = self._path.as_posix()
        uri = f"file://{'/' * (path[0] != '/')}{quote(os.fsencode(path))}?mode={mode}"

        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(
                uri, timeout=60, isolation_level=None, check_same_thread=False, uri=True
            )
            # The rollback journal, unlike WAL, can be read from another computer.
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("PRAGMA fullfsync = ON")
            return connection

        return sa.create_engine(
            "sqlite://", creator=connect, poolclass=sa.QueuePool, hide_parameters=True
        )

    def _connect(self, *, writing: bool) -> sa.Connection:
        if writing:
            return self._writer.connect()
        for wait in WAITS:
            if not Path(f"{self._path}-journal").exists() or self._roll_back():
                break
            time.sleep(wait)
        return self._reader.connect()

    def _roll_back(self) -> bool:
        """Undo any write that a killed program left unfinished, if no other computer is writing."""
        with closing(Lease(self._path.parent, "Somebody")) as lease:
            if lease.take() is not None:
                return False
            with self._writer.connect() as connection:
                connection.exec_driver_sql("PRAGMA schema_version").all()
        return True

    def _explain(self, error: DBAPIError) -> CutlineError:
        cause = str(error.orig).partition("\n")[0]
        for holder in other_holders(self._path.parent).values():
            return Held(
                f"{holder.name} is in the middle of a write on {holder.host}. Try again. If that "
                "program crashed, unlock the project in the window or with `cutline unlock`."
            )
        if any(word in cause for word in ("full", "I/O", "readonly", "locked", "unable")):
            return InputError(
                f"The ledger cannot be written ({cause}), so nothing was recorded. "
                "Check that the disk has room and that you may write there, then try again."
            )
        return Refused(f"{self._path} is damaged ({cause}). Restore it from a backup.")
