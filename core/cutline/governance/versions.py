"""The rules for versions of m and u, runs, inherited values and drift."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from cutline.errors import Refused
from cutline.governance import events, quorum
from cutline.governance.approvals import close_open_proposals
from cutline.governance.measures import DriftMeasured
from cutline.governance.staleness import past_limits
from cutline.governance.state import State, Version, same_result
from cutline.runs.events import ModelAdopted, RunScored
from cutline.store.events import Action, Event


def adopt(state: State, event: Event[ModelAdopted]) -> None:
    """Only estimating makes m and u young: loading or editing old values keeps their date."""
    action, previous = event.action, state.version
    changed = previous is None or previous.model != action.model
    if changed or action.estimated:
        quorum.require_proposer(state, event.actor, "model")
    if previous is None or previous.spec != action.spec:
        quorum.require_proposer(state, event.actor, "spec")
    known = next((v for v in reversed(state.versions) if v.model == action.model), None)
    if action.carried_over:
        known = known or previous
    if known and not action.estimated:
        version = replace(known, event=event)
    else:
        version = Version(event, event.time, state.people.name_of(event.actor), action.estimated)
    state.versions.append(version)
    if changed:
        close_open_proposals(state, event)


def score(state: State, event: Event[RunScored]) -> None:
    if state.version is None or state.version.model != event.action.model:
        raise Refused("The model changed while this run was scored. Link again.")
    if state.run and not same_result(state.run.action, event.action):
        close_open_proposals(state, event)
    state.runs.append(event)
    state.measured = None


def inherit_thresholds(state: State, event: Event[events.ThresholdsInherited]) -> None:
    if state.approvals:
        raise Refused("This project has had thresholds approved. Propose new ones instead.")
    _require_past(event.action.set_on, event)
    state.inherited = event


def inherit_estimates(state: State, event: Event[events.EstimatesInherited]) -> None:
    claim, version = event.action, state.version
    if version is None or version.model != claim.model:
        raise Refused("The claim is not about the current m and u.")
    quorum.require_proposer(state, event.actor, "model")
    _require_past(claim.estimated_on, event)
    claimed = datetime.combine(claim.estimated_on, time(), UTC)
    if version.event.action.estimated and claimed > version.event.time:
        raise Refused(
            f"These m and u were estimated here on {version.event.time:%Y-%m-%d}, and no claim "
            "makes them younger. Re-estimate them."
        )
    state.versions[-1] = Version(version.event, claimed, claim.author or "unknown", verified=False)


def record_drift(state: State, event: Event[DriftMeasured]) -> None:
    drift, baseline, run = event.action, state.baseline, state.run
    if not (baseline and run) or (drift.baseline, drift.run) != (baseline.sequence, run.sequence):
        raise Refused("The project changed while drift was measured. Measure it again.")
    if state.drift:
        raise Refused("This run's drift is already on record, and cannot be replaced.")
    if drift.within_limits == bool(past_limits(drift.shifts, state.policy.limits)):
        raise Refused("The verdict on drift does not follow from the policy's limits.")
    state.drifts[drift.baseline, drift.run] = event


def _require_past(day: date | None, event: Event[Action]) -> None:
    # East of Greenwich, today can be tomorrow in UTC.
    if day and day > (event.time + timedelta(hours=14)).date():
        raise Refused(f"{day} is in the future. Give the date that the older system records.")
