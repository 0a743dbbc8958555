"""The last head that this user saw in each project folder.

A chain cannot show that its tail was cut or that all of it was rewritten; an earlier head can.
Heads are kept by folder, so a copy or a restored backup elsewhere starts afresh.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from cutline.errors import InputError
from cutline.store.atomic import atomic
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
        self._path = home() / "heads" / f"{name}.json"

    def recall(self) -> Head | None:
        try:
            sequence, digest = json.loads(self._path.read_bytes())
        except (OSError, ValueError):
            return None
        return Head(sequence, digest)

    def keep(self, head: Head) -> None:
        # The event is already safe, so a full home disk must not report it as lost.
        with suppress(OSError, InputError):
            self._path.parent.mkdir(exist_ok=True)
            with atomic(self._path, durable=False) as scratch:
                scratch.write_text(json.dumps(head))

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
