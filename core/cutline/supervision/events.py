"""The ledger's record of how a team is led."""

from typing import ClassVar

import pydantic

from cutline.document import Document
from cutline.review.events import Verdict
from cutline.store.events import Action, Role

LEADS: tuple[Role, ...] = ("proposer", "owner")
MOST_REASONS = 9


class GuidanceSet(Action):
    """A new version of what reviewers are told, and of the reasons that they can give."""

    kind: ClassVar[str] = "guidance.set"
    roles: ClassVar[tuple[Role, ...]] = LEADS

    text: str = pydantic.Field(max_length=20_000)
    reasons: tuple[str, ...] = pydantic.Field(max_length=MOST_REASONS)

    def sentence(self) -> str:
        return "wrote a new version of the guidance for reviewers"


class KnownPair(Document):
    left: int
    right: int
    verdict: Verdict
    practice: bool
    """True for the practice set. The others are mixed into the queues."""


class KnownAnswersSet(Action):
    """Pairs of one snapshot whose answers the actor vouches for. It replaces the set before."""

    kind: ClassVar[str] = "known.set"
    roles: ClassVar[tuple[Role, ...]] = LEADS

    records: str
    pairs: tuple[KnownPair, ...]
    every: int = pydantic.Field(ge=1)
    """On average, one follows every so many answers."""

    def sentence(self) -> str:
        practice = sum(pair.practice for pair in self.pairs)
        return f"set {practice} practice pairs and {len(self.pairs) - practice} known answers"


class KnownAnswered(Action):
    """An answer to a known pair. It is no decision, so it reaches no result and no estimate."""

    kind: ClassVar[str] = "known.answered"
    roles: ClassVar[tuple[Role, ...]] = ("analyst",)
    routine: ClassVar[bool] = True
    after_fork = "repeated"
    event_numbers = ("known",)

    known: int
    """The `KnownAnswersSet` event."""
    place: int = pydantic.Field(ge=0)
    verdict: Verdict

    def sentence(self) -> str:
        return "answered a question whose answer is known"


class Share(Document):
    name: str
    key: str = ""
    """Empty for an outside reviewer, who gets a sheet."""
    parts: int = pydantic.Field(default=1, ge=1, le=1000)


class Assigned(Action):
    """A queue is divided among these people. With nobody, it is open to all again."""

    kind: ClassVar[str] = "queue.assigned"
    roles: ClassVar[tuple[Role, ...]] = LEADS

    queue: str
    shares: tuple[Share, ...]

    def sentence(self) -> str:
        names = ", ".join(share.name for share in self.shares)
        return f"assigned the queue “{self.queue}” to {names or 'everyone'}"
