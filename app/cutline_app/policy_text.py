"""The policy in words, so that the window and the command line show the same."""

from cutline.governance import quorum
from cutline.governance.policy import LIMITS, Policy, Subject
from cutline.governance.state import State
from cutline_app import formatting

TITLES: dict[Subject, str] = {
    "thresholds": "Thresholds",
    "model": "m and u",
    "spec": "Spec",
    "release": "Release",
}
UNSET = "not set"


def matrix(state: State, policy: Policy | None = None) -> dict[str, list[str]]:
    """The decision rights as columns, with a row for each decision."""
    rights = (policy or state.policy).rights.values()

    def names(keys: tuple[str, ...], anyone: str) -> str:
        return ", ".join(map(state.people.name_of, keys)) or anyone

    return {
        "Decision": list(TITLES.values()),
        "Owner": [right.team or UNSET for right in rights],
        "May propose": [names(right.proposers, "anyone with the role") for right in rights],
        "Must approve": [
            f"{r.approvals} of {names(r.approvers, 'the approvers')}" if r.approvals else "nobody"
            for r in rights
        ],
        "Review after": [
            formatting.plural(right.review_months, "month") if right.review_months else "–"
            for right in rights
        ],
        "Mandate": [right.mandate or UNSET for right in rights],
    }


def limits(state: State) -> dict[str, list[str]]:
    """The limits as columns."""
    return {
        "Measure": [title.capitalize() for title, _ in LIMITS.values()],
        "Limit": [state.policy.limits.text(name) for name in LIMITS],
    }


def retention(policy: Policy) -> str:
    months = policy.retention_months
    return formatting.plural(months, "month") if months else "no limit"


def waiting(state: State) -> str:
    """Every difference that the waiting change would make, and who must still sign for it."""
    change = state.policy_change
    if change is None:
        return ""
    old, new = state.policy, change.event.action.policy
    before, after = matrix(state), matrix(state, new)
    differences = [
        f"{decision}, {column.lower()}: {was} → {will}"
        for column in before
        for decision, was, will in zip(TITLES.values(), before[column], after[column], strict=True)
        if was != will
    ] + [
        f"The limit on {title}: {old.limits.of(name):g} → {new.limits.text(name)}"
        for name, (title, _) in LIMITS.items()
        if old.limits.of(name) != new.limits.of(name)
    ]
    if old.retention_months != new.retention_months:
        differences.append(f"Retention: {retention(old)} → {retention(new)}")
    lacking = "; ".join(quorum.lacking(state, change.signatures, change.subjects))
    who = state.people.name_of(change.event.actor)
    asked = f"{who} asks to loosen the policy ({change.event.action.reason}). It needs {lacking}."
    return "\n".join([asked, *differences])
