"""The last head that this user saw in each project folder.

A chain cannot show that its tail was cut or that all of it was rewritten; an earlier head can.
Heads are kept by folder, so a copy or a restored backup elsewhere starts afresh.
"""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

from cutline.store.chain import Head, Tampered
from cutline.store.home import home


class Unfamiliar(Tampered):
    """The ledger does not extend the one that this user saw in its folder before."""

    def __init__(self, sequence: int, cause: str, folder: Path) -> None:
        super().__init__(
            sequence,
            f"it is not as you saw it. {cause} If you put a backup or another project in this "
            f'folder yourself, run: cutline verify "{folder}" --trust',
        )
        self.cause = cause


class Memory:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()
        self._path = home() / "heads" / name

    def recall(self) -> Head | None:
        try:
            line = self._path.read_bytes()
            head = Head(int(line[:12]), line[13:77].decode())
        except (OSError, ValueError):
            return None
        return head if line == _line(head) else None

    def keep(self, head: Head) -> None:
        # The event is already safe, so a full home disk must not report it as lost.
        with suppress(OSError):
            if not self._path.exists():
                self._path.parent.mkdir(exist_ok=True)
                self._path.touch()
            with self._path.open("r+b") as file:
                file.write(_line(head))

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def alarm(self, seen: Head, length: int) -> Unfamiliar:
        """The failure of a ledger of `length` events that lacks the head seen earlier."""
        if length < seen.sequence:
            cause = (
                f"The log was cut: it has {length:,} events, and you have seen {seen.sequence:,}."
            )
            return Unfamiliar(length + 1, cause, self._folder)
        cause = f"The log was rewritten at or before event {seen.sequence}, the last that you saw."
        return Unfamiliar(seen.sequence, cause, self._folder)


def _line(head: Head) -> bytes:
    """It is overwritten in place after each decision, so it has one width and a checksum."""
    text = f"{head.sequence:012d}:{head.hash}".encode()
    return b"%s %08x\n" % (text, zlib.crc32(text))
