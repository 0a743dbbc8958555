"""What is wrong with a project's governance, as sentences for banners and reports."""

from datetime import datetime, timedelta

from cutline.governance import retention
from cutline.governance.policy import SUBJECTS
from cutline.governance.staleness import status
from cutline.governance.state import State

NOTICE = timedelta(days=30)
DEMO = "This is a demo project. Anybody can sign as its roles, so its approvals prove nothing."


def warnings(state: State, now: datetime) -> list[str]:
    """Weaknesses that do not block a release."""
    found = [DEMO] * state.demo + unowned(state)
    current = status(state, now)
    if current.approval:
        found += current.approval.caveats
    if current.review_due and now <= current.review_due <= now + NOTICE:
        found.append(f"The approval is due for review on {current.review_due:%Y-%m-%d}.")
    if state.version and not state.version.verified:
        found.append("m and u were not estimated in this project, so their date is unverified.")
    if overdue := retention.overdue(state, now):
        found.append(f"Old extracts are past the retention period ({len(overdue):,}). Erase them.")
    if state.policy_change:
        found.append("A change that loosens the policy is waiting for approval.")
    return found


def unowned(state: State) -> list[str]:
    rights = state.policy.rights.items()
    no_team = [SUBJECTS[subject] for subject, right in rights if not right.team]
    no_mandate = [SUBJECTS[subject] for subject, right in rights if not right.mandate]
    gaps = (("No owner is named", no_team), ("No mandate is written", no_mandate))
    return [f"{gap} for: {', '.join(titles)}." for gap, titles in gaps if titles]
