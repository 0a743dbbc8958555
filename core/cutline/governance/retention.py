"""How old each stored extract is, and which have outlived the policy's retention period."""

from datetime import date, datetime
from itertools import groupby

from cutline.governance.policy import add_months
from cutline.governance.state import State
from cutline.runs.events import RunScored
from cutline.store.events import Event


def extracts(state: State) -> list[Event[RunScored]]:
    """For each extract that is not erased, the run that last brought it in. The current is last."""
    brought = [next(runs) for _, runs in groupby(state.runs, lambda run: run.action.records)]
    latest = {run.action.records: run for run in brought}
    erased = state.erased_extracts
    kept = (run for snapshot, run in latest.items() if snapshot not in erased)
    return sorted(kept, key=lambda run: run.sequence)


def older_than(state: State, day: date) -> list[Event[RunScored]]:
    """The extracts that came before a day (UTC), less the current one."""
    return [run for run in extracts(state)[:-1] if run.time.date() < day]


def cut_off(state: State, now: datetime) -> date | None:
    """Extracts from before this day have outlived the retention period, if there is one."""
    months = state.policy.retention_months
    return add_months(now, -months).date() if months else None


def overdue(state: State, now: datetime) -> list[Event[RunScored]]:
    return older_than(state, day) if (day := cut_off(state, now)) else []
