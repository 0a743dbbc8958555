"""Moving a project's ledger to PostgreSQL, and opening its folder to the team."""

import os
import shutil
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from cutline.errors import InputError, Refused
from cutline.progress import Progress, silent
from cutline.store import logins
from cutline.store.access import open_to
from cutline.store.events import Shared
from cutline.store.lease import LEASES
from cutline.store.ledger import LEDGER, Ledger
from cutline.store.settings import Settings
from cutline.store.store import Store
from cutline.store.verify import verify_store

KEPT = (
    "The password is kept, unencrypted and readable by you alone, in your own settings folder. "
    "`cutline logout` removes it."
)


@dataclass(frozen=True)
class Team:
    """Who is let in."""

    address: str = field(repr=False)
    group: str | None = None
    """Of the operating system, for the folder. By default, the group that the folder has."""
    role: str | None = None
    """Of PostgreSQL, for colleagues who log in under their own names."""
    password: str | None = field(default=None, repr=False)
    """In place of one in the address."""
    remember: bool = False
    """Whether to keep the password in the user's own folder."""


def share(store: Store, team: Team, progress: Progress = silent) -> str:
    """Share a project and say what was done. Until the last step, it stays whole in SQLite."""
    url = logins.parse(team.address).set(password=team.password)
    store.refresh()
    if store.settings.database is not None:
        raise Refused(f"This project is already shared, at {store.settings.database}.")
    if obstacle := store.read_only:
        raise Refused(obstacle)
    verified = verify_store(store, progress)
    verified.chain.seal(Shared(), store.signer)  # A trial, refused for anyone but an owner.
    address = logins.public(url)
    settings = Settings(address, f"cutline_{os.urandom(6).hex()}")
    with closing(Ledger.at(url, settings.table)) as target, store.ledger.writing():
        with target.writing() as connection:
            target.create(connection)
            if team.role:
                target.let_in(connection, team.role)
            for page in store.ledger.pages():
                progress("Copying the ledger", min(page[0].sequence / verified.head.sequence, 1))
                target.append(connection, page)
            group = open_to(store.folder, team.group)
        logins.use(address, url, remember=team.remember)
        settings.write(store.folder)
    store.record(Shared())
    shutil.rmtree(store.folder / LEASES, ignore_errors=True)
    with suppress(OSError):  # Windows keeps a file that another program has open.
        (store.folder / LEDGER).unlink()
    said = f"The ledger is now at {address}, and the folder is open to {group}."
    return f"{said} {KEPT}" if team.remember and logins.has_secret(url) else said


def log_in(folder: Path, user: str | None, password: str, *, remember: bool) -> None:
    """Try a colleague's own database login, and use it from now on."""
    address, table = _database(folder)
    url = logins.parse(address).set(username=user or None, password=password)
    with closing(Ledger.at(url, table)) as ledger, ledger.reading() as connection:
        ledger.length(connection)
    logins.use(address, url, remember=remember)


def log_out(folder: Path) -> None:
    """Remove the login that this user keeps for a project's database."""
    logins.forget(_database(folder)[0])


def _database(folder: Path) -> tuple[str, str]:
    settings = Settings.read(folder)
    if settings.database is None:
        raise InputError(f"{folder} is not shared, so it needs no login.")
    return settings.database, settings.table
