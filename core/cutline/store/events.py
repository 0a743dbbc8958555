"""Events: what the ledger holds."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, ClassVar, Generic, Literal, TypeVar, get_args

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
    withdraws: ClassVar[bool] = False
    """True if it takes trust back, so that a backup from before it must not pass unremarked."""
    after_fork: ClassVar[Literal["repeated", "dropped", "told"]] = "told"
    """What happens if a fork leaves it out of the ledger. See `forks`."""
    event_numbers: ClassVar[tuple[str, ...]] = ()
    """The fields that hold other events' numbers, in an action that may be repeated."""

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

    def removes(self) -> tuple[str, ...]:
        """Artifacts that earlier events cite, and that need no longer exist."""
        return ()


def routine_kinds() -> list[str]:
    return [name for name, action in KINDS.items() if action.routine]


class Shared(Action):
    """The ledger moved to a team's. A database's address is left out, because logs travel."""

    kind: ClassVar[str] = "project.shared"
    roles: ClassVar[tuple[Role, ...]] = ("owner",)

    in_folder: bool = False

    def sentence(self) -> str:
        if self.in_folder:
            return "shared the project through its folder"
        return "shared the project, and moved its ledger to PostgreSQL"


class TimeCorrected(Action):
    """The one event that may be dated before the last, whose author's clock was fast."""

    kind: ClassVar[str] = "project.time_corrected"
    roles: ClassVar[tuple[Role, ...]] = ("owner",)

    reason: str

    def sentence(self) -> str:
        return f"set the log's time back: {self.reason}"


class WrittenOff(Action):
    """Artifacts are gone for good. What rests on them can no longer be rebuilt."""

    kind: ClassVar[str] = "project.written_off"
    roles: ClassVar[tuple[Role, ...]] = ("owner",)

    lost: tuple[str, ...]
    reason: str

    def sentence(self) -> str:
        return f"wrote off missing files ({len(self.lost):,}): {self.reason}"

    def removes(self) -> tuple[str, ...]:
        return self.lost


class Erased(Action):
    """Records are gone on purpose. Each artifact that held them reads as another from here on."""

    kind: ClassVar[str] = "records.erased"
    roles: ClassVar[tuple[Role, ...]] = ("owner",)
    withdraws: ClassVar[bool] = True

    before: date | None
    extracts: tuple[str, ...]
    """The snapshots that went whole."""
    thinned: tuple[str, ...]
    """The snapshots that lost some records."""
    records: int
    replaced: dict[str, str]
    """By the name that events cite, the artifact that stands in its place."""
    removed: tuple[str, ...]
    """The files that go: the originals, or what an earlier erasure put in their place."""
    entities: dict[int, str]
    """The entity ids of releases that had stored none."""
    reason: str

    def what(self) -> str:
        if self.before is None:
            return f"{self.records:,} record{'s' * (self.records != 1)} from every extract"
        count = len(self.extracts)
        return f"{count:,} extract{'s' * (count != 1)} from before {self.before}"

    def sentence(self) -> str:
        return f"erased {self.what()}: {self.reason}"

    def artifacts(self) -> tuple[str, ...]:
        return (*self.replaced.values(), *self.entities.values())

    def removes(self) -> tuple[str, ...]:
        return self.removed


class Cited:
    """The artifacts that must exist after some events, each with the first event to cite it."""

    def __init__(self) -> None:
        self.first: dict[str, int] = {}
        self._erased: set[str] = set()

    def follow(self, sequence: int, action: Action) -> None:
        """Later events may still cite an erased artifact, and mean what stands in its place."""
        for digest in action.artifacts():
            if digest not in self._erased:
                self.first.setdefault(digest, sequence)
        for digest in action.removes():
            self.first.pop(digest, None)
        if isinstance(action, Erased):
            self._erased.update(action.removed)


class Recovered(Action):
    """Its actor has just repeated events of their own that a fork had left out."""

    kind: ClassVar[str] = "project.recovered"
    roles: ClassVar[tuple[Role, ...]] = get_args(Role)
    after_fork = "dropped"

    moved: dict[str, int]
    """By each one's hash, the number of its repeat."""

    def sentence(self) -> str:
        return f"recorded anew the events that a fork had left out ({len(self.moved):,})"


class SetAside(Action):
    """Events that a fork left out will stay out. They are kept, signed, as an artifact."""

    kind: ClassVar[str] = "project.set_aside"
    roles: ClassVar[tuple[Role, ...]] = ("owner",)

    events: tuple[str, ...]
    kept: str
    reason: str

    def sentence(self) -> str:
        return f"set aside the events that a fork left out ({len(self.events):,}): {self.reason}"

    def artifacts(self) -> tuple[str, ...]:
        return (self.kept,)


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
