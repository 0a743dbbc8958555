"""Writing a file or a folder whole or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cutline.errors import InputError, Setting
from cutline.store.access import make_private
from cutline.store.scratch import NAME, discard, is_abandoned, reserve, scratch_name, sweep

UNFINISHED = ".project"
_LAID_FIRST = ("artifacts", "ledger.sqlite", "ledger.sqlite-journal", "rewound.json")
"""What a folder holds before `project.json` makes it a project."""


@contextmanager
def atomic(path: Path, *, mode: int | None = None) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which replaces `path` if the block succeeds.

    `mode` sets the permissions before anything is written.
    """
    with scratch_file(path, mode) as scratch:
        yield scratch
        commit(scratch, path)


def commit(scratch: Path, path: Path) -> None:
    """Put a finished scratch file in place, durably."""
    with scratch.open("r+b") as file:
        os.fsync(file.fileno())
    scratch.replace(path)
    sync_folder(path.parent)


@contextmanager
def scratch_file(path: Path, mode: int | None) -> Iterator[Path]:
    """An empty file beside `path`, which is removed afterwards unless it was committed."""
    with _scratch(path, path.suffix) as scratch:
        create(scratch, mode)
        yield scratch


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A private folder beside `path`, which is removed afterwards."""
    sweep(path.parent)
    with _scratch(path, "") as scratch:
        scratch.mkdir(mode=0o700)
        yield scratch


@contextmanager
def _scratch(path: Path, suffix: str) -> Iterator[Path]:
    scratch = reserve(path.parent, suffix)
    try:
        yield scratch
    except OSError as error:
        if NAME.fullmatch(path.name):
            raise  # Whoever made that scratch knows the name that the user gave.
        raise unwritable(path, error) from error
    finally:
        discard(scratch)


def create(path: Path, mode: int | None) -> None:
    """Make an empty file, which is never more open than `mode`."""
    path.touch(0o666 if mode is None else mode, exist_ok=False)
    if mode is not None:
        path.chmod(mode)


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """Make a folder for a project and its owner alone. If the block fails, leave nothing behind."""
    marker = folder / scratch_name(UNFINISHED)
    try:
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        if made:
            folder.mkdir(mode=0o700, parents=True)
        else:
            _clear(folder)
            make_private(folder)
        marker.touch(0o600)
    except OSError as error:
        raise unwritable(folder, error) from error
    try:
        yield
    except BaseException:
        for child in folder.iterdir():
            discard(child)
        with suppress(OSError):
            for path in made:
                path.rmdir()
        raise
    marker.unlink()


def _clear(folder: Path) -> None:
    """Remove what a program left that was killed while it made a project. Refuse anything else."""
    found = list(folder.iterdir()) if folder.is_dir() else [folder]
    markers = [p for p in found if NAME.fullmatch(p.name) and p.suffix == UNFINISHED]
    if any(map(is_abandoned, markers)) and all(
        path.name in _LAID_FIRST or NAME.fullmatch(path.name) for path in found
    ):
        for path in sorted(found, key=markers.__contains__):
            discard(path)
    elif found != markers:
        raise InputError(f"{folder} is not an empty folder. Choose a new or empty one.")


def refuse_existing(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(
            f"{path} already exists. Choose another name, or overwrite it.", Setting("overwrite")
        )


def sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut. Windows journals renames, and cannot open a folder."""
    if sys.platform != "win32":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def unwritable(path: Path, error: OSError) -> InputError:
    shown = Path(*(part for part in path.parts if not NAME.fullmatch(part)))
    return InputError(
        f"{shown} cannot be written ({error.strerror or error}). "
        "Check that its folder exists, that you may write there and that the disk has room."
    )
