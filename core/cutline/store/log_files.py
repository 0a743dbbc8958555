"""The files in `log/`: publishing one, and finding the branch that they make."""

import errno
import os
import sys
from collections.abc import Iterable, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from cutline.errors import InputError
from cutline.store.access import file_mode
from cutline.store.atomic import sync_folder
from cutline.store.chain import ORIGIN, Entry, Tampered
from cutline.store.commits import Commits, Span, read_checkpoint, read_commit
from cutline.store.scratch import scratch_name

LOG = "log"
THREADS = 32
"""A network drive is slow to answer, but answers many questions at once."""


class LogFiles:
    def __init__(self, project: Path) -> None:
        self.folder = project / LOG
        self._mode = 0

    def names(self) -> set[str]:
        return {path.name for path in self.folder.iterdir()}

    def publish(self, name: str, data: bytes) -> None:
        """Write a file whole, and give it this name only if it is free: else `FileExistsError`."""
        scratch, path = self.folder / scratch_name(), self.folder / name
        self._mode = self._mode or file_mode(self.folder)
        try:
            with scratch.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            scratch.chmod(self._mode)
            if sys.platform == "win32":
                scratch.rename(path)
            else:
                _link(scratch, path)
        finally:
            with suppress(OSError):
                scratch.unlink()
        sync_folder(self.folder)

    def read(self, name: str) -> bytes | None:
        try:
            return (self.folder / name).read_bytes()
        except FileNotFoundError:
            return None

    def read_all(self, names: Iterable[str]) -> dict[str, bytes]:
        """Those that are still there."""
        with ThreadPoolExecutor(THREADS) as pool:
            found = pool.map(lambda name: (name, self.read(name)), names)
            return {name: data for name, data in found if data is not None}

    def remove(self, names: Iterable[str]) -> None:
        def remove(name: str) -> None:
            with suppress(OSError):
                (self.folder / name).unlink()

        with ThreadPoolExecutor(THREADS) as pool:
            pool.map(remove, names)

    def branch(self, names: set[str]) -> Commits | None:
        """The branch that these files make, or None if a checkpoint has gone since the listing.

        From each commit it takes the checkpoint that reaches furthest, so computers that hold the
        same files agree.
        """
        spans = [span for span in map(Span.parse, names) if span]
        route: list[Span] = []
        at = (1, ORIGIN[:16])
        while onward := [s for s in spans if s.end and s[:2] == at and s.last >= s.first]:
            route.append(max(onward))
            at = (route[-1].last + 1, route[-1].end)
        later = [span for span in spans if not span.end and span.first >= at[0]]
        files = self.read_all(span.name for span in (*route, *later))
        if any(span.name not in files for span in route):
            return None
        tables: list[Sized] = []
        for span in route:
            tables.append(read_checkpoint(files[span.name], sum(map(len, tables)) + 1))
        commits = Commits(tables)
        while (data := files.get(commits.next.name)) is not None:
            commits.add(read_commit(data, len(commits) + 1))
        self.read_on(commits)
        return commits

    def read_on(self, commits: Commits) -> None:
        while (data := self.read(commits.next.name)) is not None:
            commits.add(read_commit(data, len(commits) + 1))

    def entries_in(self, names: Iterable[str]) -> list[Entry]:
        """Whatever can be read as entries in these files."""
        found: list[Entry] = []
        for name, data in self.read_all(names).items():
            with suppress(Tampered):
                if ".parquet" in name:
                    commits = Commits([read_checkpoint(data, 1)])
                    found += commits.select(Entry, 0, len(commits))
                else:
                    found += read_commit(data, 1)
        return found


def _link(scratch: Path, path: Path) -> None:
    """Unlike a rename here, a hard link never replaces a file."""
    try:
        os.link(scratch, path)
    except OSError as error:
        if error.errno in (errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS):
            raise InputError(
                f"The drive that holds {path.parent} makes no hard links for this computer, so "
                "nothing was recorded. Share the project through PostgreSQL, or on another drive."
            ) from None
        raise
