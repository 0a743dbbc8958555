"""Arguments and prompts that several commands share."""

from __future__ import annotations

import getpass
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cutline.errors import InputError
from cutline_app.cli.output import note

if TYPE_CHECKING:
    from cutline.project import Project

ProjectDir = Annotated[Path, typer.Argument(metavar="DIR", help="The project's folder.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes in the audit log.")]
IdColumn = Annotated[
    str | None, typer.Option("--id", metavar="COLUMN", help="The column of record ids.")
]
Threads = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Cores to use; all by default.")
]
DAY = ["%Y-%m-%d"]


def day_option(help_text: str) -> Any:
    return typer.Option(formats=DAY, metavar="YYYY-MM-DD", help=help_text)


def open_project(folder: Path) -> Project:
    """The project, opened as the current user. Use it in a `with` block."""
    from cutline.project import Project
    from cutline.store.faults import faults

    project = Project.open(folder)
    for fault in faults(project.store):
        note(f"{fault.text} See `cutline mend`." if fault.apply else fault.text)
    return project


def note_if_stale(project: Project) -> None:
    """Say so when new data, a new model or decisions have overtaken the approval."""
    project.governance.watch.catch_up()
    if (status := project.governance.status()).state == "stale":
        note(f"The approval is now stale. {' '.join(status.reasons)}")


def has_terminal() -> bool:
    """Whether somebody can be asked a question."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    if sys.platform == "win32":
        import ctypes
        import msvcrt

        # Windows calls NUL a terminal too, but only a console has a mode.
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def ask_passphrase(new: bool = False) -> str:
    """The signing key's passphrase, from CUTLINE_PASSPHRASE or the terminal.

    A `new` one is typed twice.
    """
    if given := os.environ.get("CUTLINE_PASSPHRASE"):
        return given
    if not has_terminal():
        raise InputError(
            "Signing needs your passphrase, and there is no terminal to ask on. "
            "Set CUTLINE_PASSPHRASE."
        )
    if not new:
        return getpass.getpass("Passphrase: ")
    return ask_twice("Choose a passphrase for your signing key: ")


def ask_twice(prompt: str) -> str:
    if (passphrase := getpass.getpass(prompt)) != getpass.getpass("Type it again: "):
        raise InputError("The two passphrases differ. Run the command again.")
    return passphrase
