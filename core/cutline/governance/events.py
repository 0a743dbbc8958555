"""The ledger's record of targets, sign-off and exports."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Annotated, ClassVar, get_args

import pydantic

from cutline.errors import InputError
from cutline.store.events import Action, Role
from cutline.thresholds import Thresholds

ROLES: tuple[Role, ...] = get_args(Role)

Text = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, min_length=1)]
Rate = Annotated[float, pydantic.Field(gt=0, le=1)]


@contextmanager
def user_input() -> Iterator[None]:
    """Report a document that fails validation as the user's input, which it is."""
    try:
        yield
    except pydantic.ValidationError as error:
        from cutline.spec.spec import explain

        first = error.errors()[0]
        if first["type"] == "string_too_short":
            raise InputError(f"Give a {first['loc'][-1]}. It goes in the audit log.") from error
        raise InputError(f"That cannot be recorded: {explain(error)}.") from error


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

    precision: Rate
    recall: Rate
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
