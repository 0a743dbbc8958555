"""Commands that keep a project: back it up, restore it, share it, mend it and unlock it."""

import getpass
import os
from pathlib import Path
from typing import Annotated

import typer

from cutline.errors import InputError, Refused, Setting
from cutline_app.cli.arguments import Overwrite, ProjectDir, has_terminal, open_project
from cutline_app.cli.output import say, show_progress

app = typer.Typer()


@app.command()
def backup(
    folder: ProjectDir,
    out: Annotated[Path, typer.Option(metavar="FILE.zip", help="The backup to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Write the whole project as one verified file. It holds the records, unencrypted."""
    from cutline.store.backup import back_up

    with open_project(folder) as project, show_progress() as progress:
        verified = back_up(project.store, out, overwrite=overwrite, progress=progress)
    say(f"Wrote {out}. {verified.sentence()}")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="A backup.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Verify a backup and make a project from it."""
    from cutline.governance import restoring

    with show_progress() as progress:
        verified = restoring.restore(file, folder, progress)
    say(f"Restored {folder}. {verified.sentence()}")


@app.command()
def share(
    folder: ProjectDir,
    database: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Keep the ledger at postgresql://user@host:5432/name."),
    ] = None,
    group: Annotated[
        str | None, typer.Option(help="The group that may open the folder. By default, its own.")
    ] = None,
    role: Annotated[
        str | None, typer.Option(help="A database role that may read and append to the ledger.")
    ] = None,
    remember: Annotated[
        bool, typer.Option(help="Keep a password that the URL holds, in the system's keyring.")
    ] = True,
) -> None:
    """Open the folder to a team, who can then all work at once. No server is needed."""
    from cutline.store import share

    with open_project(folder) as project, show_progress() as progress:
        team = share.Team(database, group, role, remember=remember)
        done = share.share(project.store, team, progress)
    say(done)


@app.command()
def login(
    folder: ProjectDir,
    user: Annotated[str | None, typer.Option(help="Your name in the database.")] = None,
) -> None:
    """Remember your own login to a shared project's database, in the system's keyring."""
    from cutline.store.share import KEPT, NOT_KEPT, log_in

    password = os.environ.get("PGPASSWORD")
    if password is None and not has_terminal():
        raise InputError("There is no terminal to ask for the password on. Set PGPASSWORD.")
    password = getpass.getpass("Database password: ") if password is None else password
    if not log_in(folder, user, password, remember=True):
        raise InputError(NOT_KEPT)
    say(f"The database accepted your login. {KEPT}")


@app.command()
def logout(folder: ProjectDir) -> None:
    """Remove your remembered login to a shared project's database."""
    from cutline.store.share import log_out

    log_out(folder)
    say("No login to this project's database is kept.")


@app.command()
def mend(
    folder: ProjectDir,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Why. With none, nothing is changed.")
    ] = None,
) -> None:
    """Show what a wrong clock, a lost file or a sync service has left wrong, and mend it."""
    from cutline.project import Project
    from cutline.store.faults import faults

    with Project.open(folder) as project:
        found = faults(project.store)
        for fault in found:
            if reason is not None and fault.apply:
                fault.mend(reason)
                say(f"Mended: {fault.text}")
            else:
                say(f"{fault.text} {fault.remedy}")
    if not found:
        say("There is nothing to mend.")
    elif reason is None and any(fault.apply for fault in found):
        raise Refused("Nothing was changed. Give a reason to mend it.", Setting("reason", "TEXT"))


@app.command()
def unlock(folder: ProjectDir) -> None:
    """Take over an unshared project from another computer whose program crashed."""
    from cutline.store import lease
    from cutline.store.settings import Settings

    Settings.read(folder)
    holders = lease.unlock(folder)
    for holder in holders:
        say(f"Removed the lock of {holder.name} on {holder.host}.")
    if not holders:
        say("No other computer holds this project.")
