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

    def alarm(self, seen: Head, length: int) -> Tampered:
        """The failure of a ledger of `length` events that lacks the head seen earlier."""
        remedy = (
            "If you put a backup or another project in this folder yourself, run: "
            f'cutline verify "{self._folder}" --trust'
        )
        if length < seen.sequence:
            cause = f"it is missing, though you have seen {seen.sequence} events here."
            return Tampered(length + 1, f"{cause} The log was cut. {remedy}")
        cause = "it is not the event that you saw here before. The log was rewritten."
        return Tampered(seen.sequence, f"{cause} {remedy}")
