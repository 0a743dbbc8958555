"""Whether the approval in force still holds at a given time, and if not, why."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

from cutline.errors import Refused
from cutline.governance.measures import ResultMeasured, Shift
from cutline.governance.policy import LIMITS, MEASURES, Limits, add_months, months_between
from cutline.governance.state import Approval, State, Version
from cutline.records.headers import counted


@dataclass(frozen=True)
class Status:
    """What `cutline status` answers."""

    state: Literal["unapproved", "approved", "stale"]
    reasons: tuple[str, ...]
    approval: Approval | None
    version: Version | None
    review_due: datetime | None = None
    measured: ResultMeasured | None = None
    moved: dict[str, str] = field(default_factory=dict)
    """By code, those of the reasons that a second person's signature for the result would lift."""

    @property
    def signable(self) -> bool:
        """Whether the approval holds, or would once a second person had seen the result."""
        return self.approval is not None and len(self.reasons) == len(self.moved)

    def stale_for(self, *reasons: str) -> "Status":
        return replace(self, state="stale", reasons=self.reasons + reasons)

    def to_json(self) -> dict[str, object]:
        approval, version = self.approval, self.version
        return {
            "state": self.state,
            "reasons": list(self.reasons),
            "accept": approval and approval.thresholds.accept,
            "reject": approval and approval.thresholds.reject,
            "approved_by": approval and approval.approved_by,
            "approved_at": approval and approval.approved_at.isoformat(),
            "estimated_at": version and version.estimated_at.isoformat(),
            "approval": approval and approval.id,
            "review_due": self.review_due and self.review_due.isoformat(),
            "caveats": list(approval.caveats) if approval else [],
        }

    def require_approval(self, *, despite_moves: bool = False) -> Approval:
        """The approval in force. Refused unless it is valid."""
        if self.approval is None or not self.signable or (self.moved and not despite_moves):
            remedy = (
                "Have a second person sign for the result, on the Sign-off screen or with "
                "`cutline approve-release`, or undo any change to it."
                if self.signable
                else "Have thresholds proposed and approved, or export a draft."
            )
            raise Refused(f"No valid approval is in force. {' '.join(self.reasons)} {remedy}")
        return self.approval


def status(state: State, now: datetime, measured: ResultMeasured | None = None) -> Status:
    """`measured` stands in for the ledger's last measure of the result."""
    approval, version = state.approval, state.version
    if approval is None or version is None:
        return Status("unapproved", tuple(_unapproved(state, now)), None, version)
    reasons = []
    run = state.runs[-1].action
    if version.spec != approval.version.spec:
        reasons.append("The spec has changed since the approval.")
    elif {version.model, run.model} != {approval.version.model}:
        reasons.append("The model's m and u have changed since the approval.")
    else:
        # A later claim about the date can make the signed estimates older, but never younger.
        oldest = min(version, approval.version, key=lambda known: known.estimated_at)
        reasons += [*too_old(state, oldest, now), *drifted(state).values()]
    intervals = (state.policy.thresholds.review_months, state.policy.spec.review_months)
    due = add_months(approval.approved_at, min(months for months in intervals if months))
    if now > due:
        reasons.append(f"The approval's review date, {due:%Y-%m-%d}, has passed.")
    if (dated := max(approval.approved_at, version.estimated_at)) > now + timedelta(days=1):
        reasons.append(f"The approval or its model is dated {dated:%Y-%m-%d}, by a fast clock.")
    measured = measured or (state.measured.action if state.measured else None)
    moves = moved(measured, state.policy.limits) if measured else {}
    reasons += moves.values()
    verdict: Literal["stale", "approved"] = "stale" if reasons else "approved"
    return Status(verdict, tuple(reasons), approval, version, due, measured, moves)


def moved(measured: ResultMeasured, limits: Limits) -> dict[str, str]:
    """What a second person must see before a release: a code and a sentence for each."""
    past = {
        f"moved:{name}": f"{title.capitalize()}: {round(size, 1):,.10g}{unit}, "
        f"past the policy’s limit of {limits.text(name)}."
        for name, size in measured.moves.items()
        if size > limits.of(name)
        for title, unit in [LIMITS[name]]
    }
    return past | {
        f"target:{rate}": f"Later evidence shows that the target for {rate} is missed."
        for rate in measured.missed
    }


def too_old(state: State, version: Version, now: datetime) -> list[str]:
    allowed = state.policy.model.review_months
    if allowed is None or now <= add_months(version.estimated_at, allowed):
        return []
    age = months_between(version.estimated_at, now)
    claimed = "" if version.verified else " (unverified)"
    over = "over " if age == allowed else ""
    return [
        f"m and u were last estimated {over}{counted(age, 'month')} ago{claimed}; "
        f"the policy allows {allowed}."
    ]


def drifted(state: State) -> dict[str, str]:
    """Why the current run cannot lean on an earlier one: a code and a sentence for each measure."""
    if state.baseline is None:
        return {}
    if state.drift is None:
        return {"drift": "The new data has not been checked for drift."}
    limits = state.policy.limits
    past = past_limits(state.drift.action.shifts, limits)
    reasons = {}
    for measure, title in MEASURES.items():
        if shifts := [shift for shift in past if shift.measure == measure]:
            sizes = ", ".join(f"{s.field} {s.excess:.3f} bits" for s in shifts)
            reasons[f"drift:{measure}"] = (
                f"The data has drifted in {title} ({sizes}); the limit is {limits.of(measure):g}."
            )
    return reasons


def past_limits(shifts: tuple[Shift, ...], limits: Limits) -> list[Shift]:
    return [shift for shift in shifts if shift.excess > limits.of(shift.measure)]


def _unapproved(state: State, now: datetime) -> list[str]:
    if state.revocation:
        who = state.people.name_of(state.revocation.actor)
        reason = state.revocation.action.reason.rstrip(".")
        reasons = [f"{who} revoked the approval: {reason}."]
    elif state.inherited:
        reasons = ["The thresholds are inherited and unverified: nobody has approved them."]
    else:
        reasons = ["No thresholds have been approved."]
    if state.version:
        reasons += [*too_old(state, state.version, now), *drifted(state).values()]
    return reasons
