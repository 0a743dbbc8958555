"""The ledger's record of a project's people, their roles and its policy."""

from typing import ClassVar

import pydantic

from cutline.governance.events import Sealed, Text
from cutline.governance.policy import Policy, loosening_text
from cutline.store.events import Action, Role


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
