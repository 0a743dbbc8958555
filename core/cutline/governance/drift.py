"""Checking a new extract against the run that its model is trusted on.

Drift is measured once, when a run lands, and recorded. `status` then only reads the record.
"""

from dataclasses import dataclass

from cutline.engine.model.model import Model
from cutline.errors import Refused
from cutline.governance.governance import Governance
from cutline.governance.measures import DriftMeasured, Shift
from cutline.governance.staleness import past_limits
from cutline.progress import Progress, silent
from cutline.runs.events import RunScored
from cutline.runs.runs import Runs
from cutline.store.events import Event


@dataclass(frozen=True)
class WeightChange:
    """One level's weight under the current model, and as the current data would have it."""

    comparison: str
    level: str
    now: float
    re_estimated: float


class Drift:
    """The drift of a project's current run."""

    def __init__(self, governance: Governance, runs: Runs) -> None:
        self._governance = governance
        self._runs = runs

    def check(self, progress: Progress = silent) -> DriftMeasured | None:
        """The drift, measured and recorded if it is not yet. None when no model is being reused."""
        state = self._governance.state
        baseline, run = state.baseline, state.run
        if baseline is None or run is None:
            return None
        if state.drift:
            return state.drift.action
        from cutline.governance.shifts import measure_shifts

        self._governance.require_role(*DriftMeasured.roles)
        if (start := self._start()) is None:
            raise Refused("The extract that these m and u were trusted on was erased. Re-estimate.")
        shifts = measure_shifts(self._runs.run(start), self._runs.run(run), progress)
        if start != baseline:
            shifts = _added(state.drifts[baseline.sequence, start.sequence].action.shifts, shifts)
        measured = DriftMeasured(
            run=run.sequence,
            baseline=baseline.sequence,
            shifts=shifts,
            within_limits=not past_limits(shifts, state.policy.limits),
        )
        return self._governance.store.record(measured).action

    @property
    def can_measure(self) -> bool:
        return self._start() is not None

    def _start(self) -> Event[RunScored] | None:
        """The baseline, or once that is erased, the first stored run that was measured from it."""
        state = self._governance.state
        if (baseline := state.baseline) is None:
            return None
        measured = (r for r in state.runs if (baseline.sequence, r.sequence) in state.drifts)
        erased = state.erased_extracts
        return next((r for r in (baseline, *measured) if r.action.records not in erased), None)

    def re_estimate(self, progress: Progress = silent) -> list[WeightChange]:
        """What estimating m and u afresh would change, largest first. Nothing is recorded."""
        from cutline.engine.estimation.fit import fit

        run = self._runs.current
        if run is None or not run.can_score:
            raise Refused("m and u can be estimated only from records with their fields.")
        now, fresh = _weights(run.model), _weights(fit(run.records, run.spec, progress=progress))
        # A format-1 model lacks the levels at which it saw no match, so not all are in both.
        changes = [WeightChange(*key, now[key], fresh[key]) for key in now if key in fresh]
        return sorted(changes, key=lambda change: -abs(change.re_estimated - change.now))


def _added(first: tuple[Shift, ...], second: tuple[Shift, ...]) -> tuple[Shift, ...]:
    """Two stretches in turn, so that an erasure forgives no drift."""
    shifts = {(shift.field, shift.measure): shift for shift in second}
    for before in (shift for shift in first if shift.excess):
        since = shifts.get((before.field, before.measure))
        shifts[before.field, before.measure] = (
            since.model_copy(update={"bits": since.noise + since.excess + before.excess})
            if since
            else before
        )
    return tuple(shifts.values())


def _weights(model: Model) -> dict[tuple[str, str], float]:
    return {("prior", ""): model.prior_bits} | {
        (comparison.name, comparison.level(gamma).title): fit.weight
        for comparison in model.spec.comparisons
        for gamma, fit in enumerate(model.levels[comparison.name])
    }
