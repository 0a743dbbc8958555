"""The signed hash chain: how an event is signed, and what makes a stored one sound.

    message   = "cutline 1", sequence, time, actor, kind, previous, anchor, payload; a line each
    signature = Ed25519(message)
    hash      = SHA-256(message, line feed, signature)

The payload is signed as the text that is stored, so a later version can add optional fields.
`previous` is the hash of the event before. `anchor` is the hash of the latest event that is not
routine, so rights and approvals form a chain that can be followed without reading every decision.
"""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Protocol

from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

from cutline.document import STORED
from cutline.errors import InputError, Refused
from cutline.store import clock
from cutline.store.events import KINDS, Action, Event, Role, TimeCorrected

ORIGIN = "0" * 64


class Signer(Protocol):
    @property
    def public_key(self) -> str:
        """Hexadecimal. Its first 32 bytes are the Ed25519 key that signs events."""

    def sign(self, data: bytes) -> bytes: ...


class EventRules(Protocol):
    def admit(self, event: Event[Action]) -> None:
        """Apply an event, or raise `Refused` and change nothing."""

    def name_of(self, public_key: str) -> str: ...

    def roles_of(self, public_key: str) -> frozenset[Role]: ...

    def analysts(self) -> dict[str, int]:
        """Each analyst's key, with the event of their last release, or 0."""

    def require_custody(self, public_key: str) -> None:
        """Refuse somebody who may not take a copy of everything."""


class Tampered(Refused):
    """The ledger is not as its authors left it, from this event on."""

    def __init__(self, sequence: int, reason: str) -> None:
        super().__init__(f"Verification fails at event {sequence}: {reason}")
        self.sequence = sequence


class Head(NamedTuple):
    """The latest event of a ledger. Its hash covers all that came before."""

    sequence: int
    hash: str

    def __str__(self) -> str:
        return f"{self.sequence}:{self.hash}"

    @classmethod
    def parse(cls, text: str) -> "Head":
        """A head as certificates and manifests print it."""
        found = re.fullmatch(r"([1-9][0-9]{0,11}):([0-9a-f]{64})", "".join(text.lower().split()))
        if found is None:
            raise InputError("A head is an event's number, a colon and 64 hexadecimal digits.")
        return cls(int(found[1]), found[2])


class Entry(NamedTuple):
    """An event exactly as stored."""

    sequence: int
    time: str
    actor: str
    kind: str
    payload: str
    previous: str
    anchor: str
    signature: str
    hash: str

    def message(self) -> bytes:
        return (
            f"cutline 1\n{self.sequence}\n{self.time}\n{self.actor}\n{self.kind}\n"
            f"{self.previous}\n{self.anchor}\n{self.payload}"
        ).encode(errors="replace")

    def digest(self) -> str:
        signature = f"\n{self.signature}".encode(errors="replace")
        return hashlib.sha256(self.message() + signature).hexdigest()

    def is_signed(self) -> bool:
        return signature_holds(self.actor[:64], self.signature, self.message())

    def proven(self) -> Event[Action]:
        """The event, once the entry's own hash and signature hold."""
        if self.digest() != self.hash:
            raise Tampered(self.sequence, "it does not match its hash, so it was edited or moved.")
        if not self.is_signed():
            raise Tampered(self.sequence, "its signature is not its author's.")
        return self.event()

    def event(self) -> Event[Action]:
        try:
            action = KINDS[self.kind].model_validate_json(self.payload, context=STORED)
            time = datetime.fromisoformat(self.time)
        except (KeyError, ValueError, TypeError):
            reason = "this version of Cutline cannot read it. If a newer one wrote it, upgrade."
            raise Tampered(self.sequence, reason) from None
        return Event(self.sequence, time, self.actor, action, self.hash)


def signature_holds(key: str, signature: str, data: bytes) -> bool:
    """Whether this Ed25519 key made the signature. Both are hexadecimal."""
    try:
        # These checks are most of a long ledger's verification, and OpenSSL's take twice as long.
        VerifyKey(bytes.fromhex(key)).verify(data, bytes.fromhex(signature))
    except (BadSignatureError, ValueError, TypeError):
        return False
    return True


@dataclass
class Chain:
    """A position in the ledger, and the rules as they stand there."""

    rules: EventRules
    head: Head = Head(0, ORIGIN)  # noqa: RUF009 (a tuple is immutable)
    anchor: str = ORIGIN
    time: str = ""

    def sign(
        self, action: Action, signer: Signer, now: datetime | None = None
    ) -> tuple[Entry, Event[Action]]:
        """Sign `action` as the next event and move on to it, unless the rules refuse."""
        time = clock.stamp(now or clock.now())
        entry = Entry(
            sequence=self.head.sequence + 1,
            time=time if isinstance(action, TimeCorrected) else max(time, self.time),
            actor=signer.public_key,
            kind=action.kind,
            payload=action.model_dump_json(),
            previous=self.head.hash,
            anchor=self.anchor,
            signature="",
            hash="",
        )
        entry = entry._replace(signature=signer.sign(entry.message()).hex())
        entry = entry._replace(hash=entry.digest())
        event = entry.event()
        # One unsound event would spoil the ledger for good. Routine ones use a key proven before.
        if not action.routine and not entry.is_signed():
            raise Refused("Your private key does not match your public key. Replace the key.")
        self.rules.admit(event)
        self._move(entry, event)
        return entry, event

    def follow(self, entry: Entry, event: Event[Action]) -> None:
        """Move on to a proven entry. Routine entries before it may have been skipped."""
        if reason := self._flaw(entry):
            raise Tampered(entry.sequence, reason)
        try:
            self.rules.admit(event)
        except Refused as refusal:
            raise Tampered(entry.sequence, f"the rules did not allow it. {refusal}") from None
        self._move(entry, event)

    def _flaw(self, entry: Entry) -> str | None:
        is_next = entry.sequence == self.head.sequence + 1
        if entry.anchor != self.anchor or (is_next and entry.previous != self.head.hash):
            return "it does not follow from the events before it, so one was dropped or replaced."
        if not clock.STAMP.fullmatch(entry.time):
            return "its time is not in the ledger's form."
        if entry.time < self.time and entry.kind != TimeCorrected.kind:
            return "it is dated earlier than the event before it."
        return None

    def _move(self, entry: Entry, event: Event[Action]) -> None:
        self.head, self.time = Head(entry.sequence, entry.hash), entry.time
        if not event.action.routine:
            self.anchor = entry.hash
