"""What needs doing next, most pressing first."""

from collections.abc import Iterator
from dataclasses import dataclass

from cutline.governance import flags, quorum, staleness
from cutline.governance.governance import Governance
from cutline.governance.state import State
from cutline.store import clock


@dataclass(frozen=True)
class NextStep:
    """A thing to do, why, and the button that goes there."""

    title: str
    why: str
    button: str
    screen: str
    request: str | int | None = None


@dataclass(frozen=True)
class Testing:
    """How far the figures of the current run have been tested."""

    model_only: bool
    unreviewed: int


def next_steps(governance: Governance, testing: Testing | None) -> list[NextStep]:
    state = governance.state
    if state.run is None:
        why = "Choose one file to deduplicate, or several to link."
        return [NextStep("Link your records", why, "Go to Data", "data"), *_set_up(state)]
    return [*_towards_release(governance, testing), *_set_up(state)]


def _towards_release(governance: Governance, testing: Testing | None) -> Iterator[NextStep]:
    state, status, now = governance.state, governance.status(), clock.now()
    old = staleness.too_old(state, state.versions[-1], now)
    drifted = staleness.drifted(state)
    if drifted:
        title = "Look at the drift" if state.drift else "Measure the drift"
        why = "The data is not what these m and u were trusted on." if state.drift else drifted[0]
        yield NextStep(title, why, "See drift", "signoff", "drift")
    for proposal in state.open_proposals:
        subjects = quorum.subjects_of_sign_off(state)
        lacking = "; ".join(quorum.lacking(state, proposal.signatures, subjects)) or "a signature"
        title = f"Sign or reject proposal {proposal.id}"
        yield NextStep(title, f"It needs {lacking}.", "Go to Sign-off", "signoff", proposal.id)
    due = status.review_due is not None and status.review_due <= now + flags.NOTICE
    if old or (drifted and state.drift):
        why = old[0] if old else "Weights from other data may misjudge these pairs."
        yield NextStep("Re-estimate m and u", why, "Go to Model", "model")
    elif not state.open_proposals and (status.state != "approved" or due):
        if testing and testing.unreviewed:
            why = f"{testing.unreviewed:,} to go. Every decision narrows the intervals."
            yield NextStep("Review the quality sample", why, "Go to Review", "review")
        elif testing and testing.model_only:
            why = "Without one, precision and recall are only what the model claims."
            yield NextStep("Draw a quality sample", why, "Draw a sample", "thresholds", "Sample")
        why = status.reasons[0] if status.reasons else "The approval is nearly due for review."
        yield NextStep("Choose and propose thresholds", why, "Go to Thresholds", "thresholds")
    if status.state == "approved":
        if lacking_release := quorum.release_lacking(state, governance.identity.public_key, now):
            why = f"It needs {lacking_release[0]}."
            yield NextStep(
                "Have the release signed for", why, "Go to Sign-off", "signoff", "proposal"
            )
        else:
            why = "A valid approval is in force, so links and entities can be released."
            yield NextStep("Export the result", why, "Go to Export", "export")


def _set_up(state: State) -> Iterator[NextStep]:
    if state.policy_change:
        why = "It loosens a rule, so it waits for that rule’s approvers."
        yield NextStep("Decide on a policy change", why, "See the change", "signoff", "rights")
    if flags.unowned(state):
        why = "A threshold that nobody owns is one that nobody revisits."
        yield NextStep("Name an owner and a mandate", why, "Decision rights", "signoff", "rights")
    active = [person for person in state.people.everyone() if person.roles]
    if not state.self_approval and (len(active) < 2 or not state.people.holding("approver")):
        why = "Sign-off takes two people. If you work alone, allow self-approval."
        yield NextStep("Add an approver", why, "People", "signoff", "people")
    if not (state.targets or state.first_results or state.approvals):
        why = "Fix the precision and recall that you need before you see results."
        yield NextStep("Register targets", why, "Pre-registration", "signoff", "targets")
