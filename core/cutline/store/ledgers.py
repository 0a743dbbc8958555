"""Which ledger a project has. Each kind is imported only by a project that uses it."""

from pathlib import Path

from cutline.store.ledger import Ledger
from cutline.store.settings import Settings


def open_ledger(folder: Path, settings: Settings) -> Ledger:
    if settings.database is not None:
        from cutline.store import logins
        from cutline.store.postgres import PostgresLedger

        return PostgresLedger(logins.recall(settings.database), settings.table)
    if settings.in_folder:
        from cutline.store.folder import FolderLedger

        return FolderLedger(folder)
    from cutline.store.sqlite import SqliteLedger

    return SqliteLedger(folder, settings.table)
