"""Telling a team's folder from a copy of it, when the ledger is in a database.

A copy would record events in the team's ledger while their artifacts stayed in the copy. So the
folder lists the places where it is known, and a copy is at none of them.
"""

import hashlib
import os
import socket
from pathlib import Path

from cutline.store.access import make_inside

PLACES = "places"
COPY = (
    "This folder seems to be a copy of a shared project. It still uses the team's database, so "
    "nothing that stores a file can be done here. Work in the team's folder, or restore a backup "
    "for a project of your own."
)


def is_copy(folder: Path) -> bool:
    places = folder / PLACES
    return places.is_dir() and not any((places / name).exists() for name in _names(folder))


def confirm_place(folder: Path) -> None:
    make_inside(folder / PLACES)
    for path in (folder / PLACES / name for name in _names(folder)):
        if not path.exists():
            path.touch(0o600)


def _names(folder: Path) -> tuple[str, str]:
    """Its number on the drive, which most computers see alike, and its path on this computer."""
    path = os.fsencode(f"{socket.gethostname()}:{folder.resolve()}")
    return f"number-{folder.stat().st_ino}", f"path-{hashlib.sha256(path).hexdigest()[:16]}"
