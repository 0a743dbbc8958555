"""Unfinished files and folders, which may hold records and so must not outlive a killed program.

Each is named for the process that made it, and noted in the user's own folder. A later run removes
those whose process has ended.
"""

import hashlib
import os
import re
import shutil
import socket
import time
from contextlib import suppress
from pathlib import Path

from cutline.store.home import home

NAME = re.compile(r"\.([0-9a-f]{8})-([0-9]+)-[0-9a-f]{12}\.partial(\.\w+)?")
DAY = 86_400


def scratch_name(suffix: str = "") -> str:
    return f".{_computer()}-{os.getpid()}-{os.urandom(6).hex()}.partial{suffix}"


def reserve(folder: Path, suffix: str = "") -> Path:
    """A new name in `folder`. Whatever takes it is removed by `discard`, or after a kill."""
    path = folder.absolute() / scratch_name(suffix)
    with suppress(OSError):  # It is still found by whoever next sweeps its folder.
        _notes().mkdir(mode=0o700, exist_ok=True)
        (_notes() / path.name).write_bytes(os.fsencode(path.parent))
    return path


def discard(path: Path) -> None:
    """Remove scratch. If that fails, or its drive is away, its note stays for a later sweep."""
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
        if path.parent.exists():
            (_notes() / path.name).unlink()


def sweep(*folders: Path) -> None:
    """Remove what this user's killed programs left anywhere, and anybody's in `folders`."""
    with suppress(OSError):
        for note in _abandoned_in(_notes()):
            discard(Path(os.fsdecode(note.read_bytes())) / note.name)
    for folder in folders:
        with suppress(OSError):
            for path in _abandoned_in(folder):
                discard(path)


def is_abandoned(path: Path) -> bool:
    """Whether this is scratch of a process that has ended. Another computer's is given a day."""
    if not (found := NAME.fullmatch(path.name.rpartition("_")[2])):
        return False
    if found[1] == _computer():
        return not is_running(int(found[2]))
    return time.time() - path.stat().st_mtime > DAY


def is_running(process: int) -> bool:
    if process == os.getpid():
        return True
    import psutil

    try:
        return bool(psutil.Process(process).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def _abandoned_in(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if NAME.fullmatch(path.name) and is_abandoned(path)]


def _computer() -> str:
    return hashlib.sha256(socket.gethostname().encode()).hexdigest()[:8]


def _notes() -> Path:
    return home() / "scratch"
