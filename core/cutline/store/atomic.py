"""Writing a file or a folder whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cutline.errors import InputError, Setting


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
    scratch = path.with_name(f".{os.urandom(8).hex()}.partial{path.suffix}")
    try:
        scratch.touch(0o666 if mode is None else mode, exist_ok=False)
        if mode is not None:
            scratch.chmod(mode)
        yield scratch
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """Make a folder for its owner alone, and leave nothing behind if the block fails."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} is not an empty folder. Choose a new or empty one.")
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise unwritable(folder, error) from error
    try:
        yield
    except BaseException:
        for child in folder.iterdir():
            if child.is_dir():
                shutil.rmtree(child)
            else:
                child.unlink()
        with suppress(OSError):
            for path in made:
                path.rmdir()
        raise


def refuse_existing(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise InputError(
            f"{path} already exists. Choose another name, or overwrite it.", Setting("overwrite")
        )


def file_mode(folder: Path) -> int:
    """Permissions for a file in a project: its group has them only once the project is shared."""
    return folder.stat().st_mode & 0o660


def sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut. Windows journals renames, and cannot open a folder."""
    if sys.platform != "win32":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} cannot be written ({error.strerror or error}). "
        "Check that its folder exists, that you may write there and that the disk has room."
    )
