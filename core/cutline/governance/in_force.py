"""What was in force at a given time, found by replaying the rules up to it."""

from datetime import datetime

from cutline.governance import flags, staleness
from cutline.governance.governance import Governance
from cutline.governance.state import Version
from cutline.store import clock

Fact = tuple[str, str]


def moment(time: datetime) -> str:
    return f"{clock.stamp(time)[:16].replace('T', ' ')} UTC"


def estimated(version: Version) -> str:
    claim = "" if version.verified else " (a claim, unverified)"
    return f"{moment(version.estimated_at)}, by {version.estimated_by}{claim}"


def in_force_at(governance: Governance, time: datetime) -> list[Fact]:
    """Labels and answers. For a time still to come, what will hold if nothing more is recorded."""
    state = governance.state_at(time)
    if not state.project:
        return [("Status", f"The project did not exist at {moment(time)}.")]
    status = staleness.status(state, time)
    facts = [("Status", " ".join((f"{status.state.capitalize()}.", *status.reasons)))]
    if approval := status.approval:
        facts += [
            ("Thresholds", approval.thresholds.text().capitalize()),
            ("Approval", approval.id),
            ("Approved", f"{moment(approval.approved_at)}, by {approval.approved_by}"),
            ("Proposed by", f"{approval.proposed_by}: {approval.proposal.action.reason}"),
            *(("Caveat", caveat) for caveat in approval.caveats),
        ]
    elif state.inherited and not state.approvals:
        old = state.inherited.action
        facts.append(("Thresholds", f"Inherited: {old.text()}"))
    if status.review_due:
        facts.append(("Review due", moment(status.review_due)))
    if state.version:
        facts.append(("m and u estimated", estimated(state.version)))
    if state.run:
        facts.append(("Data", f"Run {state.run.sequence}: {state.run.action.data}"))
    facts.append(("Owner", state.policy.thresholds.team or "None was named."))
    people = (f"{p.name} ({', '.join(p.role_list)})" for p in state.people.everyone() if p.roles)
    facts.append(("People", "\n".join(people)))
    if gaps := flags.unowned(state):
        facts.append(("Gaps", " ".join(gaps)))
    return facts
