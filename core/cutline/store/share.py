"""Opening a project's folder to a team, with its ledger in that folder or in PostgreSQL."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from cutline.errors import InputError, Refused, Setting
from cutline.progress import Progress, silent
from cutline.store import logins
from cutline.store.access import open_to, require_group
from cutline.store.atomic import unwritable
from cutline.store.chain import Entry
from cutline.store.copies import confirm_place
from cutline.store.events import Shared
from cutline.store.folder import FolderLedger
from cutline.store.lease import LEASES
from cutline.store.ledger import LEDGER
from cutline.store.postgres import PostgresLedger
from cutline.store.settings import Settings
from cutline.store.store import Store
from cutline.store.verify import verify_store

KEPT = "The password is kept in this computer's keyring. `cutline logout` removes it."
NOT_KEPT = (
    "This computer has no keyring, so the password was not kept. Give it in PGPASSWORD or in "
    "libpq's password file."
)


@dataclass(frozen=True)
class Team:
    """Who is let in."""

    address: str | None = field(default=None, repr=False)
    """Of a PostgreSQL database. With none, the team works through the folder."""
    group: str | None = None
    """Of the operating system, for the folder. By default, the group that the folder has."""
    role: str | None = None
    """Of PostgreSQL, for colleagues who log in under their own names."""
    password: str | None = field(default=None, repr=False)
    """In place of one in the address."""
    remember: bool = False
    """Whether to keep the password in the system's keyring."""


def share(store: Store, team: Team | None = None, progress: Progress = silent) -> str:
    """Share a project and say what was done. Until the last step, it stays whole in SQLite."""
    team = team or Team()
    if team.address is None and team.role:
        raise InputError("A database role needs a database. Give one.", Setting("database", "URL"))
    team = replace(team, group=require_group(team.group))
    store.refresh()
    if store.ledger.shared:
        where = store.settings.database or "its folder"
        raise Refused(
            f"This project is already shared, through {where}. To share it another way, back it "
            "up, restore it, and share that."
        )
    if obstacle := store.read_only:
        raise Refused(obstacle)
    verified = verify_store(store, progress)
    action = Shared(in_folder=team.address is None)
    verified.chain.sign(action, store.signer)  # A trial, refused for anyone but an owner.

    def pages() -> Iterator[list[Entry]]:
        for page in store.ledger.pages():
            progress("Copying the ledger", min(page[0].sequence / verified.head.sequence, 1))
            yield page

    with store.ledger.writing():
        move = _to_folder if team.address is None else _to_database
        try:
            settings, said = move(store.folder, team, pages())
        except OSError as error:
            raise unwritable(store.folder, error) from error
        replace(settings, restored=store.settings.restored).write(store.folder)
    store.record(action)
    shutil.rmtree(store.folder / LEASES, ignore_errors=True)
    with suppress(OSError):  # Windows keeps a file that another program has open.
        (store.folder / LEDGER).unlink()
    return said


def _to_folder(folder: Path, team: Team, pages: Iterator[list[Entry]]) -> tuple[Settings, str]:
    FolderLedger.lay_out(folder, pages)
    group = open_to(folder, team.group)
    said = f"The folder is open to {group}, who can all work in it at once."
    return Settings(in_folder=True), f"{said} Colleagues open it and ask to join."


def _to_database(folder: Path, team: Team, pages: Iterator[list[Entry]]) -> tuple[Settings, str]:
    url = logins.parse(team.address or "").set(password=team.password)
    address = logins.public(url)
    settings = Settings(address, f"cutline_{os.urandom(6).hex()}")
    with closing(PostgresLedger(url, settings.table)) as target, target.writing() as view:
        target.require_unicode(view)
        view.create()
        if team.role:
            target.let_in(view, team.role)
        for page in pages:
            view.append(page)
        confirm_place(folder)
        group = open_to(folder, team.group)
    remember = team.remember and logins.has_secret(url)
    kept = logins.use(address, url, remember=remember)
    said = f"The ledger is now at {address}, and the folder is open to {group}."
    return settings, f"{said} {KEPT if kept else NOT_KEPT}" if remember else said


def log_in(folder: Path | str, user: str | None, password: str, *, remember: bool) -> bool:
    """Try a colleague's own database login, and use it from now on. True if it was kept."""
    address, table = _database(Path(folder))
    url = logins.parse(address).set(username=user or None, password=password)
    with closing(PostgresLedger(url, table)) as ledger, ledger.reading() as view:
        view.length()
    return logins.use(address, url, remember=remember)


def log_out(folder: Path | str) -> None:
    """Remove the login that this user keeps for a project's database."""
    logins.forget(_database(Path(folder))[0])


def _database(folder: Path) -> tuple[str, str]:
    settings = Settings.read(folder)
    if settings.database is None:
        raise InputError(f"{folder} has no database, so it needs no login.")
    return settings.database, settings.table
