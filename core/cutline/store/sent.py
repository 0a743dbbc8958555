"""This user's own copy of what they added to a folder's ledger, in case a sync service drops it."""

import io
import shutil
from contextlib import suppress
from pathlib import Path

from cutline.store import clock
from cutline.store.chain import Entry, Tampered
from cutline.store.home import kept_for
from cutline.store.log import read_log

MONTHS = 2


class Sent:
    """A file for each of the last months in which the user wrote."""

    def __init__(self, project: Path) -> None:
        self._folder = kept_for(project, "sent")

    def add(self, lines: bytes) -> None:
        path = self._folder / f"{clock.now():%Y-%m}.jsonl"
        # The event is already in the folder, so a full home disk must not report it as lost.
        with suppress(OSError):
            if not path.exists():
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(0o600)
                for old in sorted(set(self._folder.iterdir()) - {path})[: 1 - MONTHS]:
                    old.unlink()
            with path.open("ab") as file:
                file.write(b"\n" + lines)  # A kill may have left half a line.

    def entries(self) -> list[Entry]:
        found: list[Entry] = []
        for path in sorted(self._folder.glob("*.jsonl")):
            for line in path.read_bytes().splitlines():
                with suppress(Tampered):
                    found += next(read_log(io.BytesIO(line)))
        return found

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
