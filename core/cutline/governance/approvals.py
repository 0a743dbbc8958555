"""The rules for proposals and approvals."""

from dataclasses import replace
from datetime import datetime

from cutline.errors import Refused
from cutline.governance import events, quorum, staleness
from cutline.governance.measures import ResultMeasured
from cutline.governance.state import Approval, Fate, Proposal, Signed, State, states
from cutline.register.events import Released
from cutline.runs.events import SpecDrafted
from cutline.store.events import Action, Event

HARMLESS = (
    events.Exported,
    Released,
    events.Approved,
    ResultMeasured,
    events.ReleaseApproved,
    SpecDrafted,
)
"""Actions that change nothing that an approver is shown."""

CHANGED = "The project changed after you opened this evidence. Look at it again, then sign."


def propose(state: State, event: Event[events.Proposed]) -> None:
    quorum.require_proposer(state, event.actor, "thresholds")
    run, version = state.run, state.version
    if run is None or version is None or run.sequence != event.action.run:
        raise Refused("Thresholds can be proposed only for the current run. Propose them again.")
    if not event.action.model == run.action.model == version.model:
        raise Refused("The current model has not been run. Link the records, then propose.")
    state.proposals[event.sequence] = Proposal(event)


def open_proposal(state: State, number: int) -> Proposal:
    proposal = state.proposals.get(number)
    if proposal is None:
        raise Refused(f"There is no proposal {number}.")
    if proposal.outcome == "outdated":
        raise Refused(
            f"Proposal {number} is outdated: the model, the data or the thresholds in force "
            "changed after it was made. Propose again."
        )
    if proposal.outcome != "open":
        raise Refused(f"Proposal {number} is already {proposal.outcome}.")
    return proposal


def require_signable(state: State, proposal: Proposal, key: str, now: datetime) -> None:
    """Refuse unless this person could sign now. Worth knowing before a passphrase is asked."""
    subjects = quorum.subjects_of_sign_off(state)
    quorum.require_approver(state, key, proposal.event.actor, subjects)
    # If the policy now asks for fewer signatures, signing again is how the proposal completes.
    if any(signature.actor == key for signature in proposal.signatures) and (
        lacking := quorum.lacking(state, proposal.signatures, subjects)
    ):
        name = state.people.name_of(key)
        raise Refused(f"{name} has already signed. The proposal needs {'; '.join(lacking)}.")
    if too_old := staleness.too_old(state, state.versions[-1], now):
        raise Refused(f"{too_old[0]} Re-estimate them, then propose again.")


def approve(state: State, event: Event[events.Approved]) -> None:
    signed = event.action
    proposal = open_proposal(state, signed.proposal)
    proposed = proposal.event.action
    require_signable(state, proposal, event.actor, event.time)
    if (signed.run, signed.model, signed.thresholds) != (
        (proposed.run, proposed.model, proposed.thresholds)
    ):
        raise Refused("The signature is for another run, model or thresholds than were proposed.")
    last_change = next(e for e in reversed(state.history) if not isinstance(e.action, HARMLESS))
    if not last_change.sequence <= signed.seen < event.sequence:
        raise Refused(CHANGED)
    # The other doubts come from the evidence, which an exported log does not hold.
    doubts = [*state.versions[-1].event.action.doubts, *staleness.drifted(state)]
    if not states(event, signed.acknowledged, doubts):
        raise Refused("The signature does not acknowledge the doubts about the model and the data.")

    # Those who signed another result did not sign this one. Format 1 named none.
    same = (s for s in proposal.signatures if s.action.result in ("", signed.result))
    valid = quorum.still_valid(state, same)
    signatures = (*(s for s in valid if s.actor != event.actor), event)
    state.proposals[proposal.id] = proposal = replace(proposal, signatures=signatures)
    if quorum.lacking(state, signatures, quorum.subjects_of_sign_off(state)):
        return
    proposer = state.people[proposal.event.actor]
    signers = [state.people[signature.actor] for signature in signatures]
    approval = Approval(
        proposal=proposal.event,
        signatures=signatures,
        run=state.runs[-1],
        version=state.versions[-1],
        proposed_by=proposer.name,
        approvers=tuple(signer.name for signer in signers),
        self_approved=proposer in signers,
        caveats=tuple(quorum.caveats(state, proposal, signers)),
    )
    state.approvals.append(approval)
    state.signed = Signed(event, signed.run, signed.seen, signed.result, signed.evidence)
    state.revocation = state.measured = None
    _close(state, proposal, "approved", event)
    close_open_proposals(state, event)


def reject(state: State, event: Event[events.Rejected]) -> None:
    proposal = open_proposal(state, event.action.proposal)
    if state.people[event.actor] == state.people[proposal.event.actor]:
        raise Refused("This is your own proposal. Withdraw it instead.")
    quorum.require_approver(
        state, event.actor, proposal.event.actor, quorum.subjects_of_sign_off(state)
    )
    _close(state, proposal, "rejected", event)


def withdraw(state: State, event: Event[events.Withdrawn]) -> None:
    proposal = open_proposal(state, event.action.proposal)
    person, proposer = state.people[event.actor], state.people[proposal.event.actor]
    if person != proposer and "owner" not in person.roles:
        raise Refused(f"Only {proposer.name} or a project owner can withdraw this proposal.")
    _close(state, proposal, "withdrawn", event)


def revoke(state: State, event: Event[events.Revoked]) -> None:
    if state.approval is None or state.approval.id != event.action.approval:
        raise Refused(f"Approval {event.action.approval} is not in force.")
    state.revocation, state.signed, state.measured = event, None, None


def close_open_proposals(state: State, cause: Event[Action]) -> None:
    """Their evidence is about a project that has moved on."""
    for proposal in state.open_proposals:
        _close(state, proposal, "outdated", cause)


def _close(state: State, proposal: Proposal, outcome: Fate, cause: Event[Action]) -> None:
    state.proposals[proposal.id] = replace(proposal, outcome=outcome, closed=cause)
