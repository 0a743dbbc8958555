"""The rules that tie a release to a result that was signed for, or stayed within the limits."""

from datetime import datetime

from cutline.errors import Refused
from cutline.governance import events, quorum, staleness
from cutline.governance.measures import ResultMeasured
from cutline.governance.policy import add_months
from cutline.governance.staleness import Status
from cutline.governance.state import Approval, Signed, State
from cutline.register.events import Released
from cutline.store.events import Event


def record_measure(state: State, event: Event[ResultMeasured]) -> None:
    measured, signed = event.action, state.require_signed()
    earliest = state.measured.action.until if state.measured else signed.until
    basis = (signed.event.sequence, state.runs[-1].sequence)
    if (measured.signed, measured.run) != basis or not earliest <= measured.until < event.sequence:
        raise Refused("The project changed while its result was measured. Try again.")
    state.measured = event


def is_second_person(state: State, key: str, measured: ResultMeasured | None) -> bool:
    """Whether this person had no hand in what changed since the last signature."""
    authors = {state.people.get(author) for author in measured.authors} if measured else set()
    return state.self_approval or state.people[key] not in authors


def require_signable(state: State, key: str, status: Status) -> Approval:
    """Refuse unless this person could sign for the result as it stands."""
    state.people.require(key, events.ReleaseApproved.roles)
    approval, person = status.require_approval(despite_moves=True), state.people[key]
    named = (state.policy.thresholds if status.moved else state.policy.release).approvers
    if named and person.id not in named:
        what = "a change to the approved result" if status.moved else "a release"
        raise Refused(f"The decision rights name other people to approve {what}.")
    if status.moved and not is_second_person(state, key, status.measured):
        raise Refused(
            f"{person.name} had a hand in this change, so is no second person. Ask another "
            "approver, or have the thresholds proposed and approved again."
        )
    return approval


def approve_release(state: State, event: Event[events.ReleaseApproved]) -> None:
    action, status = event.action, staleness.status(state, event.time)
    _require_current(state, event, require_signable(state, event.actor, status))
    if not set(status.moved) <= set(action.acknowledged):
        raise Refused("The signature does not acknowledge how the result has changed.")
    if action.seen >= event.sequence:
        raise Refused("The signature claims to have seen later events.")
    state.release_signatures.append(event)
    if event.rules == 1:
        _take_as_seen(state, event)
    elif is_second_person(state, event.actor, status.measured):
        signed = Signed(event, action.run, action.seen, action.result, action.evidence)
        state.signed, state.measured = signed, None


def lacking(state: State, releaser: str, status: Status, now: datetime) -> list[str]:
    """The signatures that this person still needs to release the result as it stands."""
    if status.approval is None:
        return []
    months, measured = state.policy.release.review_months, status.measured
    signed = state.require_signed()
    results = {measured.result if measured else signed.result}
    if not (signed.result or (measured and measured.decisions)):
        results.add("")  # A signature of format 1 names no result, and holds until one changes.
    signatures = [
        event
        for event in state.release_signatures
        if (event.action.approval, event.action.run)
        == (status.approval.id, state.runs[-1].sequence)
        and event.action.result in results
        and (state.self_approval or state.people[event.actor] != state.people.get(releaser))
        and (months is None or now <= add_months(event.time, months))
    ]
    return quorum.lacking(state, signatures, ("release",))


def require_releasable(state: State, key: str, status: Status, now: datetime) -> Approval:
    """The approval under which this person may make a final export now."""
    approval = status.require_approval()
    state.people.require(key, Released.roles)
    quorum.require_proposer(state, key, "release")
    if short := lacking(state, key, status, now):
        raise Refused(
            f"The decision rights ask for {short[0]}, besides the person who releases. They "
            "can sign on the Sign-off screen, or with `cutline approve-release`."
        )
    return approval


def release(state: State, event: Event[Released]) -> None:
    status = staleness.status(state, event.time)
    _require_current(state, event, require_releasable(state, event.actor, status, event.time))
    if event.rules == 1:
        _take_as_seen(state, event)


def _require_current(
    state: State, event: Event[Released | events.ReleaseApproved], approval: Approval
) -> None:
    action = event.action
    if (action.approval, action.run) != (approval.id, state.runs[-1].sequence):
        raise Refused("This is not for the current run under the approval in force. Try again.")
    known = state.measured.action if state.measured else state.require_signed()
    if event.rules > 1 and not (action.result and action.result == known.result):
        raise Refused("This is not for the result that was signed or last measured. Try again.")


def _take_as_seen(state: State, event: Event[Released | events.ReleaseApproved]) -> None:
    """Format 1 allowed any decision under an approval. What it let out may be released again."""
    evidence = state.require_signed().evidence
    state.signed = Signed(event, event.action.run, event.sequence, "", evidence)
