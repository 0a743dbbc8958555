"""A project's people, policy and status. It loads nothing heavy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import cast

from cutline.access.access import Access
from cutline.errors import InputError, Refused
from cutline.governance import events, flags, quorum, releasing, restoring, rights_events, staleness
from cutline.governance.events import user_input
from cutline.governance.identity import Identity, parse_key
from cutline.governance.policy import Policy, Subject
from cutline.governance.rules import Rules
from cutline.governance.staleness import Status
from cutline.governance.state import Approval, PolicyChange, State
from cutline.governance.watch import Watch
from cutline.store.events import Action, Role
from cutline.store.forks import lost_withdrawal
from cutline.store.store import Store
from cutline.thresholds import Thresholds


class Governance:
    """Who may do what in one project, and whether its thresholds are approved."""

    def __init__(self, store: Store, identity: Identity) -> None:
        self.store = store
        self.identity = identity
        self.watch = Watch(self)

    @classmethod
    def create(cls, folder: Path, identity: Identity, *, demo: bool = False) -> Governance:
        first = rights_events.ProjectCreated(name=identity.name, policy=Policy(), demo=demo)
        return cls(Store.create(folder, identity, Rules, first), identity)

    @classmethod
    def open(cls, folder: Path, identity: Identity) -> Governance:
        return cls(Store.open(folder, identity, Rules), identity)

    @property
    def state(self) -> State:
        return cast(Rules, self.store.rules).state

    @property
    def key(self) -> str:
        """The current user's public key."""
        return self.identity.public_key

    def require_role(self, *roles: Role) -> None:
        """Refuse unless the current user holds one of these."""
        self.state.people.require(self.key, roles)

    @property
    def roles(self) -> tuple[Role, ...]:
        """The current user's."""
        held = self.state.people.roles_of(self.key)
        return tuple(role for role in events.ROLES if role in held)

    @property
    def access(self) -> Access:
        """What the current user may see and export."""
        return Access.of(self.store)

    @property
    def is_demo(self) -> bool:
        return self.state.demo

    def state_at(self, time: datetime) -> State:
        """The state as it was at a past time."""
        rules = Rules()
        for event in list(self.state.history):
            if event.time > time:
                break
            rules.admit(event)
        return rules.state

    def status(self, at: datetime | None = None) -> Status:
        """The status now. With `at`, as it was then, or will be if nothing more is recorded.

        After decisions that nobody has measured yet, this forms the entities: see `Watch.is_due`.
        """
        if at is not None:
            return staleness.status(self.state_at(at), at)
        measured = self.watch.measure() if self.watch.is_due else None
        status = staleness.status(self.state, self.store.now(), measured)
        if doubts := restoring.doubts(self.state, self.store.settings.restored):
            status = replace(status.stale_for(*doubts.values()), moved=doubts | status.moved)
        if status.approval and lost_withdrawal(self.store.ledger):
            return status.stale_for(
                "A fork has left a revocation or a change of rights out of the log."
            )
        return status

    def recorded_status(self) -> Status:
        """As the ledger alone has it: quick, but blind to decisions that are not yet measured."""
        return staleness.status(self.state, self.store.now())

    def in_force(self) -> Approval | None:
        """The latest approval, even if it is stale, unless it was revoked."""
        return self.state.approval

    def thresholds(self) -> Thresholds | None:
        """The approved thresholds, or the inherited ones until a first approval."""
        state = self.state
        if state.approval:
            return state.approval.thresholds
        inherited = state.inherited
        return inherited.action.thresholds if inherited and not state.approvals else None

    def working_thresholds(self) -> Thresholds | None:
        """Those of the latest open proposal, or else those in force, on the current scale."""
        proposals = self.state.open_proposals
        return proposals[-1].thresholds if proposals else self.thresholds_on_scale()

    def working_accept(self) -> float:
        """The working accept threshold, or else the one that the current run suggests."""
        if working := self.working_thresholds():
            return working.accept
        return self.state.run.action.suggested if self.state.run else 0.0

    def thresholds_on_scale(self) -> Thresholds | None:
        """Those in force, unless they were set for another model, whose bits are not these."""
        state = self.state
        return self.thresholds() if state.run is None or state.scale_run == state.run else None

    def require_approval(self) -> Approval:
        """The approval under which the current user may make a final export now."""
        self.store.refresh()
        return releasing.require_releasable(self.state, self.key, self.status(), self.store.now())

    def flags(self) -> list[str]:
        """What blocks a release, then what only deserves attention."""
        return [*self.status().reasons, *self.warnings()]

    def warnings(self) -> list[str]:
        return flags.warnings(self.state, self.store.now())

    @user_input()
    def grant(self, key: str, name: str, *roles: Role) -> None:
        key = parse_key(key)
        if not roles:
            raise InputError("Choose at least one role.")
        self.store.record_all(
            [rights_events.RoleGranted(key=key, name=name, role=r) for r in roles]
        )

    @user_input()
    def revoke_roles(self, who: str, roles: Sequence[Role] = (), *, reason: str) -> None:
        """Take the given roles, or all, from the person with this name or key."""
        person = self.state.people.find(who)
        revoked = tuple(roles) or person.role_list
        if not revoked:
            raise Refused(f"{person.name} holds no role.")
        self.store.record(
            rights_events.RolesRevoked(
                key=person.key, name=person.name, revoked=revoked, reason=reason
            )
        )

    @user_input()
    def replace_key(self, who: str, new_key: str, *, reason: str) -> None:
        person = self.state.people.find(who)
        self.store.record(
            rights_events.KeyReplaced(
                key=person.key, name=person.name, new_key=parse_key(new_key), reason=reason
            )
        )

    @user_input()
    def allow_self_approval(self, allowed: bool = True, *, reason: str) -> None:
        self.store.record(rights_events.SelfApprovalSet(allowed=allowed, reason=reason))

    def set_right(self, subjects: Sequence[Subject], *, reason: str, **changes: object) -> bool:
        """Change these attributes of `Right` for each decision. See `change_policy`."""
        rights = self.state.policy.rights
        return self._revise(reason, **{s: dict(rights[s]) | changes for s in subjects})

    def name_owner(self, team: str, mandate: str, *, reason: str) -> None:
        """Fill in the owner and the mandate wherever a decision lacks one."""
        if not team.strip():
            raise InputError("Name the owning team.")
        filled: dict[str, object] = {
            subject: dict(right) | {"team": right.team or team, "mandate": right.mandate or mandate}
            for subject, right in self.state.policy.rights.items()
        }
        self._revise(reason, **filled)

    def set_limits(self, *, reason: str, **changes: object) -> bool:
        """Change these attributes of `Limits`. See `change_policy`."""
        return self._revise(reason, limits=dict(self.state.policy.limits) | changes)

    def set_retention(self, months: int | None, *, reason: str) -> bool:
        """None sets no period. See `change_policy`."""
        return self._revise(reason, retention_months=months)

    @user_input()
    def change_policy(self, policy: Policy, *, reason: str) -> bool:
        """True when it took effect; False when it loosens something, and so awaits approval."""
        loosens = tuple(code for _, code in self.state.policy.loosenings(policy))
        self.store.record(
            rights_events.PolicyChanged(policy=policy, reason=reason, loosens=loosens)
        )
        return not loosens

    def policy_change(self) -> PolicyChange:
        """The loosening that awaits approval."""
        if self.state.policy_change is None:
            raise Refused("No change to the policy is waiting for approval.")
        return self.state.policy_change

    def require_policy_signable(self, change: PolicyChange) -> None:
        quorum.require_approver(self.state, self.key, change.event.actor, change.subjects)

    @user_input()
    def approve_policy(
        self, change: PolicyChange, *, reason: str, passphrase: str | None = None
    ) -> None:
        self.require_policy_signable(change)
        action = rights_events.PolicyApproved(change=change.event.sequence, reason=reason)
        self.record_sealed(action, passphrase)

    @user_input()
    def decline_policy(self, change: PolicyChange, *, reason: str) -> None:
        self.store.record(rights_events.PolicyDeclined(change=change.event.sequence, reason=reason))

    @user_input()
    def register_targets(
        self,
        precision: float,
        recall: float,
        *,
        sample_size: int | None = None,
        plan: str = "",
        reason: str = "",
    ) -> None:
        self.store.record(
            events.TargetsRegistered(
                precision=precision,
                recall=recall,
                sample_size=sample_size,
                plan=plan,
                reason=reason,
            )
        )

    @user_input()
    def inherit(
        self,
        accept: float | None = None,
        reject: float | None = None,
        *,
        set_on: date | None = None,
        estimated_on: date | None = None,
        author: str = "",
        source: str = "",
    ) -> None:
        """Enter an older system's thresholds, the date of the current m and u, or both."""
        claims: list[Action] = []
        if accept is not None:
            given = Thresholds.of(accept, reject).model_dump()
            claims.append(
                events.ThresholdsInherited(**given, set_on=set_on, author=author, source=source)
            )
        if estimated_on is not None:
            if self.state.version is None:
                raise Refused("There are no m and u yet. Link with the older model first.")
            model = self.state.version.model
            claims.append(
                events.EstimatesInherited(
                    model=model, estimated_on=estimated_on, author=author, source=source
                )
            )
        if not claims:
            raise InputError("Give inherited thresholds, or the date when m and u were estimated.")
        self.store.record_all(claims)

    def record_sealed(
        self, action: events.Sealed, passphrase: str | None, check: Callable[[], None] | None = None
    ) -> None:
        """Seal an action with the current user's approval key, and record it."""
        self.require_role(*action.roles)
        seal = self.identity.seal(action.sealed_bytes(self.state.project), passphrase)
        self.store.record(action.model_copy(update={"seal": seal}), check=check)

    @user_input()
    def _revise(self, reason: str, **parts: object) -> bool:
        policy = Policy.model_validate(dict(self.state.policy) | parts)
        return self.change_policy(policy, reason=reason)
