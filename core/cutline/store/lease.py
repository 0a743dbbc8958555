"""One computer at a time writes an unshared project, because network file locks cannot be trusted.

Each open project leaves a file in `leases/`. It writes its own first and looks for another
computer's second, so two computers that race cannot both win.
"""

import json
import os
import socket
import threading
import weakref
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from cutline.store import clock
from cutline.store.access import file_mode
from cutline.store.ledger import Disconnected
from cutline.store.scratch import is_running

LEASES = "leases"


class Held(Disconnected):
    """Another computer's write is unfinished, so the ledger cannot be read."""


@dataclass(frozen=True)
class Holder:
    name: str
    host: str
    process: int
    since: str

    def sentence(self) -> str:
        return (
            f"{self.name} has had this project open on {self.host} since {self.since}, so it is "
            "read-only here. Share it to work at once. If that program crashed, unlock the "
            "project in the window or with `cutline unlock`."
        )


class Lease:
    """The right of one open project to write."""

    def __init__(self, project: Path, name: str) -> None:
        self._folder = project / LEASES
        self._path = self._folder / f"{os.urandom(8).hex()}.json"
        self._name = name
        self._lock = threading.Lock()
        weakref.finalize(self, _release, self._path)

    def take(self) -> str | None:
        """Hold the lease, or say why the project is read-only."""
        with self._lock:
            return None if self._path.exists() else self._apply()

    def _apply(self) -> str | None:
        host = socket.gethostname()
        me = Holder(self._name, host, os.getpid(), f"{clock.now():%Y-%m-%d %H:%M} UTC")
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            # It is closed at once, because Windows would let nobody remove an open file.
            self._path.write_text(json.dumps(asdict(me)), encoding="utf-8")
            self._path.chmod(file_mode(self._folder))
        except OSError as error:
            self.close()
            return f"The project's folder cannot be written ({error.strerror}), so it is read-only."
        for path, holder in _leases(self._folder):
            if holder.host != host:
                self.close()
                return holder.sentence()
            if not is_running(holder.process):
                _release(path)
        return None

    def close(self) -> None:
        _release(self._path)


def other_holders(project: Path) -> dict[Path, Holder]:
    return {path: h for path, h in _leases(project / LEASES) if h.host != socket.gethostname()}


def unlock(project: Path) -> list[Holder]:
    """Remove other computers' leases. One that is still running finds itself read-only."""
    others = other_holders(project)
    for path in others:
        path.unlink(missing_ok=True)
    return list(others.values())


def _leases(folder: Path) -> list[tuple[Path, Holder]]:
    found = []
    for path in folder.glob("*.json"):
        # A lease that is still being written belongs to someone who will see ours.
        with suppress(OSError, ValueError, TypeError):
            found.append((path, Holder(**json.loads(path.read_bytes()))))
    return found


def _release(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
