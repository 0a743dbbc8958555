"""Who may record what, decided from the events alone.

The same machine admits a new event, replays a ledger when it is opened, and verifies an exported
log. Every handler checks before it changes anything, so a refusal leaves the state as it was.

An event is judged by the version of the rules that it names, from codes and numbers alone.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cutline.access.access import Access
from cutline.access.events import Restricted
from cutline.errors import Refused
from cutline.governance import approvals, events, quorum, releasing, rights_events, versions
from cutline.governance.identity import demo_keys, seal_holds
from cutline.governance.measures import DriftMeasured, ResultMeasured
from cutline.governance.policy import Subject
from cutline.governance.state import PolicyChange, State, states
from cutline.quality.events import TruthSet
from cutline.register.events import Released
from cutline.review.events import ReviewOpened
from cutline.runs.events import ModelAdopted, RunScored
from cutline.store.events import RULES, Action, Erased, Event, Role
from cutline.supervision import events as supervision_events  # noqa: F401  (registers its kinds)
from cutline.teaching import events as teaching_events  # noqa: F401  (registers its kinds)


class Rules:
    """The state machine that every event passes through."""

    def __init__(self) -> None:
        self.state = State()

    def name_of(self, public_key: str) -> str:
        return self.state.people.name_of(public_key)

    def roles_of(self, public_key: str) -> frozenset[Role]:
        return self.state.people.roles_of(public_key)

    def analysts(self) -> dict[str, int]:
        people, history = self.state.people, self.state.history
        made = {people[e.actor].key: e.sequence for e in history if isinstance(e.action, Released)}
        return {each.key: made.get(each.key, 0) for each in people.holding("analyst")}

    def require_custody(self, public_key: str) -> None:
        changes = [e.action for e in self.state.history if isinstance(e.action, Restricted)]
        restricted = changes[-1].columns if changes else ()
        Access(self.roles_of(public_key), restricted).require("records", restricted)

    def admit(self, event: Event[Action]) -> None:
        """Apply an event, or raise `Refused` with the rule that it breaks."""
        state, action = self.state, event.action
        if isinstance(action, rights_events.ProjectCreated) == bool(state.project):
            raise Refused("A ledger's first event creates the project, and no other event does.")
        if state.project:
            state.people.require(event.actor, action.roles)
        if action.routine:
            return
        if event.rules > RULES:
            raise Refused("A newer version of Cutline wrote it. Upgrade.")
        if event.rules < state.rules:
            raise Refused("It claims older rules than an earlier event. Upgrade Cutline.")
        if isinstance(action, events.Sealed) and not seal_holds(
            event.actor, action.seal, action.sealed_bytes(state.project)
        ):
            raise Refused(f"This is not sealed by the approval key of {self.name_of(event.actor)}.")
        if handler := HANDLERS.get(type(action)):
            handler(state, event)
        state.rules = event.rules
        state.history.append(event)


def _create(state: State, event: Event[rights_events.ProjectCreated]) -> None:
    _require_private(event.actor, event.action.demo)
    state.people.found(event.actor, event.action.name)
    state.project, state.demo, state.policy = event.hash, event.action.demo, event.action.policy


def _rename(state: State, event: Event[rights_events.OwnerNamed]) -> None:
    if state.is_signed:
        raise Refused(
            "Something here has been signed, so the names in this project stay as they are."
        )
    state.people.rename(event)
    before, name = event.action.before, event.action.name
    state.versions = [
        replace(each, estimated_by=name) if each.estimated_by == before else each
        for each in state.versions
    ]


def _grant(state: State, event: Event[rights_events.RoleGranted]) -> None:
    _require_private(event.action.key, state.demo)
    state.people.grant(event)
    state.self_approval &= not _others(state, event.actor)


def _replace_key(state: State, event: Event[rights_events.KeyReplaced]) -> None:
    # Otherwise an owner's key file would be enough to get round its passphrase.
    if event.action.key == event.actor:
        raise Refused("Nobody replaces their own key. Ask another owner to.")
    _require_private(event.action.new_key, state.demo)
    state.people.replace_key(event)


def _require_private(key: str, demo: bool) -> None:
    if not demo and key in demo_keys():
        raise Refused("A demo role's key is public, and works only in a demo project.")


def _others(state: State, key: str) -> list[str]:
    return [p.name for p in state.people.everyone() if p.roles and p.key != key]


def _set_self_approval(state: State, event: Event[rights_events.SelfApprovalSet]) -> None:
    if event.action.allowed and (others := _others(state, event.actor)):
        raise Refused(
            "Self-approval is only for somebody who works alone, and others hold roles here: "
            f"{', '.join(others)}. Ask an approver to sign."
        )
    state.self_approval = event.action.allowed


def _change_policy(state: State, event: Event[rights_events.PolicyChanged]) -> None:
    policy = event.action.policy
    for right in policy.rights.values():
        for key in (*right.proposers, *right.approvers):
            person = state.people.get(key)
            if person is None or person.id != key:
                raise Refused(f"The policy names {key[:12]}, who is not in this project.")
    loosenings = state.policy.loosenings(policy)
    if not states(event, event.action.loosens, [code for _, code in loosenings]):
        raise Refused("The change does not state what it loosens in the present policy.")
    if not loosenings:
        # A waiting change was drawn up against the old policy, and would undo this one.
        state.policy, state.policy_change = policy, None
        return
    # A decision that needs no signatures of its own is guarded by those of the thresholds.
    guards: list[Subject] = [
        subject if state.policy.rights[subject].approvals else "thresholds"
        for subject, _ in loosenings
    ]
    state.policy_change = PolicyChange(event, tuple(dict.fromkeys(guards)))


def _waiting(state: State, number: int) -> PolicyChange:
    if state.policy_change is None or state.policy_change.event.sequence != number:
        raise Refused(f"Policy change {number} is not waiting for approval.")
    return state.policy_change


def _approve_policy(state: State, event: Event[rights_events.PolicyApproved]) -> None:
    change = _waiting(state, event.action.change)
    quorum.require_approver(state, event.actor, change.event.actor, change.subjects)
    if any(signature.actor == event.actor for signature in change.signatures):
        raise Refused(f"{state.people.name_of(event.actor)} has already signed this change.")
    change = replace(change, signatures=(*change.signatures, event))
    if quorum.lacking(state, change.signatures, change.subjects):
        state.policy_change = change
    else:
        state.policy, state.policy_change = change.event.action.policy, None
        state.loosenings.append(change)


def _decline_policy(state: State, event: Event[rights_events.PolicyDeclined]) -> None:
    _waiting(state, event.action.change)
    state.policy_change = None


def _register_targets(state: State, event: Event[events.TargetsRegistered]) -> None:
    if state.targets and not event.action.reason.strip():
        raise Refused("Targets are already registered. Give a reason for amending them.")
    state.targets.append(event)


def _erase(state: State, event: Event[Erased]) -> None:
    if state.run and state.run.action.records in (*event.action.extracts, *event.action.thinned):
        raise Refused("The records of the current run cannot be erased.")


def _see_results(state: State, event: Event[Action]) -> None:
    state.first_results = state.first_results or event


HANDLERS: dict[type[Action], Callable[[State, Event[Any]], None]] = {
    rights_events.ProjectCreated: _create,
    rights_events.OwnerNamed: _rename,
    rights_events.RoleGranted: _grant,
    rights_events.RolesRevoked: lambda state, event: state.people.revoke(event),
    rights_events.KeyReplaced: _replace_key,
    rights_events.SelfApprovalSet: _set_self_approval,
    rights_events.PolicyChanged: _change_policy,
    rights_events.PolicyApproved: _approve_policy,
    rights_events.PolicyDeclined: _decline_policy,
    events.TargetsRegistered: _register_targets,
    Erased: _erase,
    TruthSet: _see_results,
    ReviewOpened: _see_results,
    ModelAdopted: versions.adopt,
    RunScored: versions.score,
    events.EstimatesInherited: versions.inherit_estimates,
    events.ThresholdsInherited: versions.inherit_thresholds,
    DriftMeasured: versions.record_drift,
    events.Proposed: approvals.propose,
    events.Approved: approvals.approve,
    events.Rejected: approvals.reject,
    events.Withdrawn: approvals.withdraw,
    events.Revoked: approvals.revoke,
    ResultMeasured: releasing.record_measure,
    events.ReleaseApproved: releasing.approve_release,
    Released: releasing.release,
}
"""An action that is not listed needs only its role."""
