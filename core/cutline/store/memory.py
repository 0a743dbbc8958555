"""The last head that this user saw in each project folder.

A chain cannot show that its tail was cut or that all of it was rewritten; an earlier head can.
Heads are kept by folder, so a copy elsewhere starts afresh. Revocations and the like are kept by
project, so that restoring a backup from before one is noticed wherever it goes.
"""

import zlib
from contextlib import suppress
from pathlib import Path

from cutline.errors import Setting
from cutline.store.chain import EventRules, Head, Tampered
from cutline.store.events import Action, Event
from cutline.store.home import home, kept_for


class Unfamiliar(Tampered):
    """The ledger does not extend the one that this user saw in its folder before."""

    def __init__(self, sequence: int, cause: str) -> None:
        super().__init__(
            sequence,
            f"it is not as you saw it. {cause} If you put a backup or another project in this "
            "folder yourself, run `cutline verify` on it, and choose to trust it.",
        )
        self.cause, self.settings = cause, (Setting("trust"),)


class Memory:
    def __init__(self, folder: Path) -> None:
        self._path = kept_for(folder, "heads")
        self._withdrawals = home() / "withdrawals"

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

    def note_withdrawal(self, project: str, event: Event[Action], rules: EventRules) -> None:
        path = self._withdrawals / f"{project}-{event.sequence}-{event.hash}"
        with suppress(OSError):
            if not path.exists():
                self._withdrawals.mkdir(mode=0o700, exist_ok=True)
                said = f"{rules.name_of(event.actor)} {event.action.sentence()}"
                path.write_text(said.rstrip("."), encoding="utf-8")

    def withdrawals(self, project: str = "*") -> dict[Head, str]:
        """Those that this user has seen in a project, in any folder, each as a sentence."""
        return {
            Head(int(sequence), digest): path.read_text(encoding="utf-8")
            for path in self._withdrawals.glob(f"{project}-*-*")
            for _, sequence, digest in [path.name.split("-")]
        }

    def alarm(self, seen: Head, length: int) -> Unfamiliar:
        """The failure of a ledger of `length` events that lacks the head seen earlier."""
        cause = f"The log was rewritten at or before event {seen.sequence}, the last that you saw."
        if length < seen.sequence:
            cause = (
                f"The log was cut: it has {length:,} events, and you have seen {seen.sequence:,}."
            )
        if withdrawal := self.withdrawals().get(seen):
            cause += f" It does not show that {withdrawal}."
        return Unfamiliar(min(length + 1, seen.sequence), cause)


def _line(head: Head) -> bytes:
    """It is overwritten in place after each decision, so it has one width and a checksum."""
    text = f"{head.sequence:012d}:{head.hash}".encode()
    return b"%s %08x\n" % (text, zlib.crc32(text))
