"""Checking a new data release against the run that its model is trusted on.

Drift is measured once, when a run lands, and recorded. `status` then only reads the record.
"""

from dataclasses import dataclass

from cutline.engine.model.model import Model
from cutline.errors import Refused
from cutline.governance.events import DriftMeasured
from cutline.governance.governance import Governance
from cutline.governance.staleness import past_limits
from cutline.progress import Progress, silent
from cutline.runs.runs import Runs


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

        state.people.require(self._governance.identity.public_key, DriftMeasured.roles)
        shifts = measure_shifts(self._runs.run(baseline), self._runs.run(run), progress)
        measured = DriftMeasured(
            run=run.sequence,
            baseline=baseline.sequence,
            shifts=shifts,
            within_limits=not past_limits(shifts, state.policy.limits),
        )
        return self._governance.store.record(measured).action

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


def _weights(model: Model) -> dict[tuple[str, str], float]:
    return {("prior", ""): model.prior_bits} | {
        (comparison.name, comparison.level(gamma).title): fit.weight
        for comparison in model.spec.comparisons
        for gamma, fit in enumerate(model.levels[comparison.name])
    }
