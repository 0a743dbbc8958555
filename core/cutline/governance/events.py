"""The ledger's record of people, policy, sign-off, drift and releases."""

import json
from datetime import date
from typing import Annotated, ClassVar, get_args

import pydantic

from cutline.document import Document
from cutline.governance.policy import Measure, Move, Policy, loosening_text
from cutline.store.events import Action, Role
from cutline.thresholds import Thresholds

ROLES: tuple[Role, ...] = get_args(Role)

Text = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, min_length=1)]
Share = Annotated[float, pydantic.Field(gt=0, le=1)]


class ProjectCreated(Action):
    """The first event. Its actor holds every role."""

    kind: ClassVar[str] = "project.created"
    roles: ClassVar[tuple[Role, ...]] = ()

    name: Text
    policy: Policy
    """Written out, so that a later change to the defaults cannot alter what a log means."""
    demo: bool = False

    def sentence(self) -> str:
        return "created the demo project" if self.demo else "created the project"


class OwnerAction(Action):
    roles: ClassVar[tuple[Role, ...]] = ("owner",)


class OwnerNamed(OwnerAction):
    """An owner changes their own name, before anything in the project has been signed."""

    kind: ClassVar[str] = "owner.named"

    before: Text
    name: Text

    def sentence(self) -> str:
        return f"changed their name from {self.before} to {self.name}"


class RoleGranted(OwnerAction):
    kind: ClassVar[str] = "role.granted"

    key: str
    name: Text
    role: Role

    def sentence(self) -> str:
        return f"granted {self.name} the {self.role} role"


class RolesRevoked(OwnerAction):
    kind: ClassVar[str] = "role.revoked"
    withdraws = True

    key: str
    name: Text
    revoked: tuple[Role, ...] = pydantic.Field(min_length=1)
    reason: Text

    def sentence(self) -> str:
        return f"revoked the roles of {self.name} ({', '.join(self.revoked)}): {self.reason}"


class KeyReplaced(OwnerAction):
    """The person stays the same. The old key signs nothing more, and what it signed stands."""

    kind: ClassVar[str] = "key.replaced"
    withdraws = True

    key: str
    name: Text
    new_key: str
    reason: Text

    def sentence(self) -> str:
        return f"replaced the key of {self.name}: {self.reason}"


class SelfApprovalSet(OwnerAction):
    kind: ClassVar[str] = "policy.self_approval"

    allowed: bool
    reason: Text

    def sentence(self) -> str:
        return f"{'allowed' if self.allowed else 'ended'} self-approval: {self.reason}"


class PolicyChanged(OwnerAction):
    """Takes effect at once, unless it loosens something: then it waits for approvers."""

    kind: ClassVar[str] = "policy.changed"
    withdraws = True

    policy: Policy
    reason: Text
    loosens: tuple[str, ...] = ()
    """Codes from `Policy.loosenings`."""

    @property
    def loosened(self) -> str:
        return "; ".join(map(loosening_text, self.loosens))

    def sentence(self) -> str:
        if self.loosens:
            return f"asked to loosen the policy ({self.loosened}): {self.reason}"
        return f"changed the policy: {self.reason}"


class Sealed(Action):
    """An action that also carries a signature by its actor's passphrase-locked key."""

    roles: ClassVar[tuple[Role, ...]] = ("approver",)

    reason: Text
    seal: str = ""

    def sealed_bytes(self, project: str) -> bytes:
        """What the seal covers. Naming the project stops it from being replayed in another.

        Until it is sealed that is every field, as all will be stored. Afterwards it is the fields
        that were stored, whatever the class has gained since.
        """
        payload = self.model_dump(mode="json", exclude={"seal"}, exclude_unset=bool(self.seal))
        if "rules" not in payload and payload.get("acknowledged") == []:
            del payload["acknowledged"]  # Format 1 stored it, but left it out of the seal.
        return json.dumps([project, self.kind, payload], sort_keys=True).encode()


class PolicyApproved(Sealed):
    kind: ClassVar[str] = "policy.approved"

    change: int

    def sentence(self) -> str:
        return f"signed for policy change {self.change}: {self.reason}"


class PolicyDeclined(Action):
    kind: ClassVar[str] = "policy.declined"
    roles: ClassVar[tuple[Role, ...]] = ("owner", "approver")

    change: int
    reason: Text

    def sentence(self) -> str:
        return f"declined policy change {self.change}: {self.reason}"


class ThresholdsInherited(Action, Thresholds):
    """Thresholds from an older system, as somebody claims them. They approve nothing."""

    kind: ClassVar[str] = "thresholds.inherited"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    set_on: date | None = None
    author: str = ""
    source: str = ""

    def sentence(self) -> str:
        claim = f"by {self.author or 'an unknown author'} on {self.set_on or 'an unknown date'}"
        return f"entered inherited thresholds, {self.text()}, said to be set {claim} (unverified)"


class EstimatesInherited(Action):
    """When and by whom a model's m and u were estimated elsewhere, as somebody claims it."""

    kind: ClassVar[str] = "model.inherited"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    model: str
    estimated_on: date
    author: str = ""
    source: str = ""

    def sentence(self) -> str:
        claim = f"by {self.author or 'an unknown author'} on {self.estimated_on}"
        return f"entered that m and u were estimated {claim} (unverified)"


class TargetsRegistered(Action):
    """Targets and a sampling plan. Any after the first is an amendment, and needs a reason."""

    kind: ClassVar[str] = "targets.registered"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    precision: Share
    recall: Share
    sample_size: int | None = pydantic.Field(default=None, ge=1)
    plan: str = ""
    reason: str = ""

    def sentence(self) -> str:
        targets = f"precision {self.precision * 100:g}% and recall {self.recall * 100:g}%"
        if self.sample_size:
            targets += f", on a sample of {self.sample_size:,}"
        return f"registered targets of {targets}" + (f": {self.reason}" if self.reason else "")


class Proposed(Action, Thresholds):
    """Its sequence number is the proposal's id."""

    kind: ClassVar[str] = "thresholds.proposed"
    roles: ClassVar[tuple[Role, ...]] = ("proposer",)

    run: int
    model: str
    evidence: str
    basis: str
    reason: Text

    def sentence(self) -> str:
        return f"proposed {self.text()}, on figures from the {self.basis}: {self.reason}"

    def artifacts(self) -> tuple[str, ...]:
        return (self.model, self.evidence)


class Approved(Sealed, Thresholds):
    """One approver's signature on a model, a run, thresholds, and the result and evidence seen."""

    kind: ClassVar[str] = "thresholds.approved"

    proposal: int
    run: int
    model: str
    evidence: str
    seen: int
    """The last event in the ledger when the approver opened the evidence."""
    result: str = ""
    """The `Result.digest` of what they saw. Format 1 had none."""
    acknowledged: tuple[str, ...] = ()
    """The codes of the doubts. The evidence has them in the words that were shown."""

    def sentence(self) -> str:
        return f"approved proposal {self.proposal}, {self.text()}: {self.reason}"

    def artifacts(self) -> tuple[str, ...]:
        return (self.model, self.evidence)


class Rejected(Action):
    kind: ClassVar[str] = "thresholds.rejected"
    roles: ClassVar[tuple[Role, ...]] = ("approver",)

    proposal: int
    reason: Text

    def sentence(self) -> str:
        return f"rejected proposal {self.proposal}: {self.reason}"


class Withdrawn(Action):
    kind: ClassVar[str] = "thresholds.withdrawn"
    roles: ClassVar[tuple[Role, ...]] = ("proposer", "owner")

    proposal: int
    reason: Text

    def sentence(self) -> str:
        return f"withdrew proposal {self.proposal}: {self.reason}"


class Revoked(Action):
    """Ends the approval in force. No earlier one takes its place."""

    kind: ClassVar[str] = "thresholds.revoked"
    roles: ClassVar[tuple[Role, ...]] = ("approver", "owner")
    withdraws = True

    approval: str
    reason: Text

    def sentence(self) -> str:
        return f"revoked approval {self.approval}: {self.reason}"


class Shift(Document):
    """How far one measure of one field moved between two runs, in bits."""

    field: str
    """Or, for the weight distribution, what was weighed."""
    measure: Measure
    bits: float
    noise: float
    """How much of `bits` sampling alone could account for."""
    detail: str = ""

    @property
    def excess(self) -> float:
        """What is held against the policy's limit."""
        return max(0.0, self.bits - self.noise)


class DriftMeasured(Action):
    """A run that reuses a model, measured against the run that the model is trusted on."""

    kind: ClassVar[str] = "drift.measured"
    roles: ClassVar[tuple[Role, ...]] = ("proposer", "approver", "owner")

    run: int
    baseline: int
    shifts: tuple[Shift, ...]
    within_limits: bool

    def sentence(self) -> str:
        verdict = (
            "within the limits, so m and u are reused" if self.within_limits else "past the limits"
        )
        return f"measured the drift of run {self.run} from run {self.baseline}: {verdict}"


class ResultMeasured(Action):
    """The result as it stands, against the one that was last signed for."""

    kind: ClassVar[str] = "result.measured"
    roles: ClassVar[tuple[Role, ...]] = ("proposer", "approver", "owner", "analyst")
    after_fork = "dropped"

    signed: int
    """The event that signed for it."""
    run: int
    until: int
    """The last event whose decisions and evidence count."""
    result: str
    decisions: int
    """The pairs whose standing verdict differs."""
    gained: int
    lost: int
    moves: dict[Move, float]
    missed: tuple[str, ...]
    """The rates whose targets are missed now, and were not then."""
    authors: tuple[str, ...]
    """The keys of those who have added decisions or evidence since."""

    def sentence(self) -> str:
        links = f"{self.gained:,} links gained and {self.lost:,} lost"
        return f"measured the result: {links} since the signature in event {self.signed}"


class ReleaseApproved(Sealed):
    """Consent to release one result: where the policy asks for that, or it has moved too far."""

    kind: ClassVar[str] = "release.approved"

    approval: str
    run: int
    result: str = ""
    """This field and the next three are as in `Approved`. Format 1 had none of them."""
    evidence: str = ""
    seen: int = 0
    acknowledged: tuple[str, ...] = ()

    def sentence(self) -> str:
        what = "a changed result" if self.acknowledged else "the release"
        return f"signed for {what} of run {self.run}: {self.reason}"

    def artifacts(self) -> tuple[str, ...]:
        return (self.evidence,) if self.evidence else ()


class Exported(Action):
    """A draft, or any export that needs no approval."""

    kind: ClassVar[str] = "export.written"
    roles: ClassVar[tuple[Role, ...]] = ROLES
    after_fork = "repeated"

    what: str
    file: str
    rows: int | None = None
    draft: bool = False
    accept: float | None = None
    sha256: str | None = None

    def sentence(self) -> str:
        return f"exported {'a draft of ' if self.draft else ''}{self.what} as {self.file}"
