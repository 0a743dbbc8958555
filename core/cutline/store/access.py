"""Who may open a project's folder: its owner alone, until it is opened to a group."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

from cutline.errors import InputError, Setting

_OWNER_SYSTEM_ADMINISTRATORS = ("*S-1-3-4", "*S-1-5-18", "*S-1-5-32-544")


def file_mode(folder: Path) -> int:
    """Permissions for a file in a project: its group has them only once the project is shared.

    The owner always has them. Windows shows a folder's ReadOnly attribute, which it ignores, as a
    lack of the right to write.
    """
    return 0o600 | folder.stat().st_mode & 0o060


def make_inside(folder: Path) -> None:
    """Make a folder within a project, as open as the folder that holds it."""
    with suppress(FileExistsError):
        folder.mkdir()
        folder.chmod(0o700 | folder.parent.stat().st_mode & (stat.S_ISGID | 0o070))


def make_private(folder: Path) -> None:
    """Close an existing folder to everyone but its owner."""
    if sys.platform == "win32":
        _icacls(folder, "/reset")
        full = (f"{who}:(OI)(CI)F" for who in _OWNER_SYSTEM_ADMINISTRATORS)
        _icacls(folder, "/inheritance:r", "/grant:r", *full)
    else:
        folder.chmod(0o700)


def require_group(group: str | None) -> str | None:
    """A folder on Windows has no group of its own to fall back on."""
    if sys.platform == "win32" and not group:
        raise InputError(
            "Name the Windows group that may open the project's folder.", Setting("group", "NAME")
        )
    return group


def open_to(folder: Path, group: str | None) -> str:
    """Let a group read and write the folder, and name that group."""
    try:
        if sys.platform == "win32":
            _icacls(folder, "/grant", f"{group}:(OI)(CI)M", "/T")
        else:
            if group:
                shutil.chown(folder, group=group)
            number = folder.stat().st_gid
            # The folder comes last, so that a failure leaves it closed.
            for path in (*folder.rglob("*"), folder):
                if not path.is_symlink():
                    os.chown(path, -1, number)
                    path.chmod(stat.S_ISGID | 0o770 if path.is_dir() else 0o660)
            with suppress(KeyError):
                group = folder.group()
    except (LookupError, OSError) as error:
        raise InputError(
            f"The folder cannot be opened to that group ({error}). Name one that you belong to."
        ) from None
    return f"the group {group}" if group else "its group"


def _icacls(folder: Path, *options: str) -> None:
    import subprocess

    if subprocess.run(["icacls", str(folder), *options, "/Q"], capture_output=True).returncode:
        raise PermissionError("its access list cannot be changed")
