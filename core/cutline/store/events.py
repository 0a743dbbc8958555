"""Events: what the ledger holds."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Generic, Literal, TypeVar

from cutline.document import Document

Role = Literal["owner", "proposer", "approver", "analyst", "auditor"]

RULES = 2
"""Raise it with any change to what the rules admit, and keep the old rules for older events."""

KINDS: dict[str, type["Action"]] = {}
"""Every kind of action, by name. Defining a subclass of `Action` registers it."""


class Action(Document):
    """What somebody did: an event's payload. It holds ids and hashes, never field values."""

    kind: ClassVar[str]
    roles: ClassVar[tuple[Role, ...]]
    """The actor needs one of these."""
    routine: ClassVar[bool] = False
    """True for numerous actions, such as decisions, that change nobody's rights or approvals."""

    rules: int = RULES
    """Written into every payload. Read it as `Event.rules`."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    def sentence(self) -> str:
        """What the actor did, to follow their name: `approved accepting from 3 bits`."""
        raise NotImplementedError

    def artifacts(self) -> tuple[str, ...]:
        """The artifacts that this action cites."""
        return ()


class Shared(Action):
    """The ledger moved to a team's database. The address is left out, because logs travel."""

    kind: ClassVar[str] = "project.shared"
    roles: ClassVar[tuple[Role, ...]] = ("owner",)

    def sentence(self) -> str:
        return "shared the project, and moved its ledger to PostgreSQL"


A = TypeVar("A", bound=Action, covariant=True)


@dataclass(frozen=True)
class Event(Generic[A]):
    """An action as recorded: its place in the chain, its time and its actor's public key."""

    sequence: int
    time: datetime
    actor: str
    action: A
    hash: str

    @property
    def rules(self) -> int:
        """The version of the rules by which it is judged. The first version did not say."""
        return self.action.rules if "rules" in self.action.model_fields_set else 1
