"""All that the screen shows of a project, gathered off the window's thread."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.model.model import Model
from cutline.engine.scoring.matchkeys import CEILING
from cutline.project import Project
from cutline.quality.acceptance import AcceptanceTrial
from cutline.quality.assessment import Assessment
from cutline.quality.calibration import Calibration
from cutline.quality.figures import Figures
from cutline.quality.sample import Sample
from cutline.quality.suggest import Best
from cutline.review.queue import settled
from cutline.review.state import ReviewState
from cutline.runs.run import Run
from cutline.thresholds import Thresholds
from cutline_app.formatting import duration, plural

_MOST_BARS = 110
_BAR_WIDTHS = (0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 25.0)


@dataclass(frozen=True, eq=False)
class Bars:
    """A histogram: bar `i` holds the rows from `rows[i]` up to `rows[i + 1]`."""

    edges: Floats
    rows: Ints
    keyed: bool = False
    """The last bar holds the matchkeys' pairs, whose weights lie far off the axis."""

    @classmethod
    def of(cls, figures: Figures, model: Model) -> "Bars":
        low, high = figures.grid[0], figures.grid[-1]
        weighed = figures.row_of(model.even_odds + CEILING)
        if keyed := bool(model.spec.matchkeys) and 0 < weighed < len(figures.weight):
            high = max(figures.weight[weighed - 1], model.even_odds)
        width = next(width for width in _BAR_WIDTHS if (high - low) / width <= _MOST_BARS)
        edges = np.arange(np.floor(low / width), np.floor(high / width) + 2 + 3 * keyed) * width
        rows = np.searchsorted(figures.weight, edges)
        rows[0], rows[-1] = 0, len(figures.weight)
        if keyed:
            rows[:-1] = rows[:-1].clip(max=weighed)
        return cls(edges, rows, keyed)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Holds every curve ready, so that moving a threshold computes next to nothing."""

    run: Run
    figures: Figures
    claim: Figures
    assess: Callable[[float], Assessment]
    """`figures.assess`, worked out once for all that shows one threshold."""
    bars: Bars
    best_f1: float
    calibration: Calibration
    sample: Sample | None
    trials: list[AcceptanceTrial]
    caveats: list[str]
    in_force: float | None
    seconds_per_pair: float
    settled: Ints
    """The rows that need no review, because they are decided or follow from decisions."""

    @classmethod
    def of(cls, project: Project) -> "Snapshot":
        quality, in_force = project.quality, project.governance.thresholds_on_scale()
        run, figures, claim = quality.run, quality.figures(), quality.claim()
        _ = claim.curve
        return cls(
            run=run,
            figures=figures,
            claim=claim,
            assess=lru_cache(maxsize=4)(figures.assess),
            bars=Bars.of(figures, run.model),
            best_f1=Best("f1").suggest(figures).thresholds.accept,
            calibration=quality.calibration(),
            sample=quality.sample(),
            trials=quality.acceptance.trials(run),
            caveats=quality.caveats(),
            in_force=None if in_force is None else in_force.accept,
            seconds_per_pair=project.review.seconds_per_decision(),
            settled=_settled_rows(run, project.review.state(run)),
        )

    def to_review(self, thresholds: Thresholds) -> int:
        """The pairs between the thresholds that still need a decision."""
        rows = [self.figures.row_of(thresholds.reject), self.figures.row_of(thresholds.accept)]
        first, last = rows - np.searchsorted(self.settled, rows)
        return int(last - first)

    def time_for(self, pairs: int) -> str:
        return duration(pairs * self.seconds_per_pair)

    @property
    def source(self) -> str:
        """What the figures rest on, in a few words."""
        return {
            "truth": "from the truth",
            "sample": f"from {plural(self.figures.evidence.labels, 'sampled pair')}",
            "model": "only the model’s claim",
        }[self.figures.basis]

    @property
    def chart_source(self) -> str:
        sampled = self.figures.basis == "sample"
        return "95% bands from the clerical sample" if sampled else self.source


def _settled_rows(run: Run, state: ReviewState) -> Ints:
    left, right, reviewed = run.pairs.left, run.pairs.right, state.revised > 0
    rows = np.flatnonzero(reviewed[left] & reviewed[right])
    return rows.compress(settled(state, left[rows], right[rows]))
