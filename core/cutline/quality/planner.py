"""How many labels a wanted margin needs, found by rehearsing the sample on made-up verdicts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cutline.errors import InputError
from cutline.progress import Progress, silent
from cutline.quality.assessment import Estimate
from cutline.quality.design import Wave, draw, likely_shares
from cutline.quality.estimator import SampleEvidence
from cutline.quality.figures import Figures
from cutline.quality.labels import Labels
from cutline.quality.sample import Sample

_REHEARSALS = 9
_FEWEST = 50


@dataclass(frozen=True)
class Plan:
    """The half-widths to expect after `size` more labels."""

    size: int
    precision: float
    recall: float

    def meets(self, margin: float) -> bool:
        return max(self.precision, self.recall) <= margin


@dataclass(frozen=True, eq=False)
class Planner:
    """Plans for one threshold. `wave` says where a number of further labels would go."""

    figures: Figures
    threshold: float
    wave: Callable[[int], Wave]
    earlier: Sample | None
    most: int

    def expect(self, size: int) -> Plan:
        wave, none = self.wave(size), np.zeros(0, np.int64)
        strata, taken = wave.design.strata, wave.design.rows
        labels = Labels(none, none) if self.earlier is None else self.earlier.labels
        shares, random = likely_shares(strata, labels), np.random.default_rng(0)
        widths = []
        for _ in range(_REHEARSALS):
            rows = np.append(np.setdiff1d(taken, labels.rows), draw(wave, random))
            verdicts = random.random(len(rows)) < shares[strata.of_row[rows]]
            rehearsed = Labels(np.append(labels.rows, rows), np.append(labels.verdicts, verdicts))
            evidence = SampleEvidence(strata, rehearsed)
            found = replace(self.figures, evidence=evidence).assess(self.threshold)
            widths.append([_half_width(found.precision), _half_width(found.recall)])
        precision, recall = np.mean(widths, axis=0).tolist()
        return Plan(int(wave.counts.sum()), precision, recall)

    def plan(self, margin: float, progress: Progress = silent) -> Plan:
        """About the fewest labels that give both rates the margin, or else the most allowed."""
        if not 0 < margin < 0.5:
            raise InputError(f"The margin must be above 0 and below 0.5, not {margin:g}.")
        plan = self.expect(min(_FEWEST, self.most))
        while not plan.meets(margin) and plan.size < self.most:
            excess = max(plan.precision, plan.recall) / margin
            progress("Planning the sample", 1 / excess)
            # A margin falls no faster than 1 / size, so this step does not overshoot.
            size = 10 * int(np.ceil(plan.size * max(excess, 1.1) / 10))
            plan = self.expect(min(size, self.most))
        return plan


def _half_width(rate: Estimate) -> float:
    return 0.0 if rate.low is None or rate.high is None else (rate.high - rate.low) / 2
