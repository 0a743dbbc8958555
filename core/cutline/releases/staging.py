"""Files wait beside their destination until their export is logged, so none appears unlogged."""

import filecmp
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cutline.errors import InputError
from cutline.store.atomic import refuse_existing, scratch_folder, sync_folder


@dataclass(frozen=True)
class Stage:
    path: Path
    destination: Path
    overwrite: bool

    @property
    def manifest(self) -> Path:
        """Where a manifest would describe the destination."""
        return self.destination.with_name(f"{self.destination.name}.manifest.json")

    def ready(self) -> tuple[Path, ...]:
        """Put the staged files on disk for their owner alone, and say where they will go.

        Whatever would stop them from moving is raised here, before the export is logged.
        """
        targets = []
        for file in self._files():
            targets.append(target := self.destination.with_name(file.name))
            # CROW's config has one name for every queue, and is often the same.
            same = target.is_file() and filecmp.cmp(file, target, shallow=False)
            _require_free(target, self.overwrite or same)
            file.chmod(0o600)
            with file.open("r+b") as opened:
                os.fsync(opened.fileno())
        if self.manifest not in targets:
            _require_free(self.manifest, self.overwrite)
        return tuple(targets)

    def publish(self) -> None:
        # The old manifest goes first, so that at no moment does it describe another file.
        self.manifest.unlink(missing_ok=True)
        for file in self._files():
            file.replace(self.destination.with_name(file.name))
        sync_folder(self.destination.parent)

    def _files(self) -> list[Path]:
        return sorted(self.path.parent.iterdir(), key=lambda file: file != self.path)


def _require_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name.")
    if not path.exists():
        return
    if path.stat().st_size:
        refuse_existing(path, overwrite)
    try:
        # Windows replaces no file that is read-only, or that another program has open.
        path.open("r+b").close()
        path.replace(path)
    except PermissionError:
        raise InputError(
            f"{path} cannot be replaced: it is open in another program, or read-only. "
            "Close it, or choose another name."
        ) from None


@contextmanager
def staged(destination: Path, overwrite: bool) -> Iterator[Stage]:
    """Yield a place to write. Its files move into place if the block succeeds."""
    with scratch_folder(destination) as folder:
        _require_free(destination, overwrite)
        stage = Stage(folder / destination.name, destination, overwrite)
        yield stage
        try:
            stage.publish()
        except OSError as error:
            raise InputError(
                f"{destination} became unwritable at the last moment ({error.strerror}). The log "
                "shows this export, but the file was not written. Export it again."
            ) from error
