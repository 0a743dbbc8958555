"""Files wait beside their destination until their export is logged, so none appears unlogged."""

import filecmp
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cutline.errors import InputError
from cutline.store.atomic import refuse_existing, sync_folder, unwritable


@dataclass(frozen=True)
class Stage:
    path: Path
    destination: Path
    overwrite: bool

    def ready(self) -> tuple[Path, ...]:
        """Put the staged files on disk for their owner alone, and say where they will go."""
        targets = []
        for file in sorted(self.path.parent.iterdir(), key=lambda file: file != self.path):
            targets.append(target := self.destination.with_name(file.name))
            # CROW's config has one name for every queue, and is often the same.
            same = target.is_file() and filecmp.cmp(file, target, shallow=False)
            _require_free(target, self.overwrite or same)
            file.chmod(0o600)
            with file.open("r+b") as opened:
                os.fsync(opened.fileno())
        return tuple(targets)


def _require_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name.")
    if path.exists() and path.stat().st_size:
        refuse_existing(path, overwrite)


@contextmanager
def staged(destination: Path, overwrite: bool) -> Iterator[Stage]:
    """Yield a place to write. Its files move into place if the block succeeds."""
    try:
        _require_free(destination, overwrite)
        with TemporaryDirectory(".partial", ".", destination.parent) as folder:
            yield Stage(Path(folder) / destination.name, destination, overwrite)
            for file in Path(folder).iterdir():
                file.replace(destination.with_name(file.name))
        sync_folder(destination.parent)
    except OSError as error:
        raise unwritable(destination, error) from error
