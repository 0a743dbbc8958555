"""Gathering the evidence for a pair of thresholds from a project as it is now."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.arrays import Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.governance import flags, staleness
from cutline.governance.changes import Changes, Cut, changes
from cutline.governance.evidence import Evidence, InForce, Point, Targets, Workload
from cutline.governance.governance import Governance
from cutline.quality.assessment import Assessment
from cutline.quality.figures import Figures
from cutline.quality.quality import Quality
from cutline.quality.rates import rates
from cutline.review.queues import borderline
from cutline.review.review import Review
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.thresholds import Thresholds

STEPS = (-8, -4, -2, -1, 0, 1, 2, 4, 8)
"""Bits either side of the accept threshold in the table of sensitivity."""


@dataclass(frozen=True, eq=False)
class ProposalPreview:
    """Thresholds on the current run, set against those in force."""

    governance: Governance
    runs: Runs
    review: Review
    run: Run
    figures: Figures
    caveats: tuple[str, ...]
    """About the evidence behind the figures."""
    thresholds: Thresholds

    @classmethod
    def of(
        cls, governance: Governance, runs: Runs, review: Review, quality: Quality, cuts: Thresholds
    ) -> "ProposalPreview":
        caveats = tuple(quality.caveats())
        return cls(governance, runs, review, quality.run, quality.figures(), caveats, cuts)

    @property
    def new(self) -> Cut:
        return Cut(self.run, self.thresholds.accept)

    @cached_property
    def old(self) -> Cut | None:
        """The threshold in force, on the latest run of the model that it was set for."""
        in_force, state = self.governance.thresholds(), self.governance.state
        if in_force is None:
            return None
        if state.approval:
            model = state.approval.version.model
        else:
            entered = state.inherited.sequence if state.inherited else 0
            earlier = (run for run in reversed(state.runs) if run.sequence < entered)
            model = next(earlier, state.runs[0]).action.model
        if model == self.run.scored.model:
            return Cut(self.run, in_force.accept)
        latest = next(run for run in reversed(state.runs) if run.action.model == model)
        return Cut(self.runs.run(latest), in_force.accept)

    @cached_property
    def verdicts(self) -> Verdicts:
        return self.review.verdicts(self.run)

    @cached_property
    def changes(self) -> Changes:
        return changes(self.old, self.new, self.verdicts)

    @cached_property
    def new_entities(self) -> Ints:
        return self.run.entities(self.thresholds.accept, self.verdicts).labels

    @cached_property
    def old_entities(self) -> Ints | None:
        """By the record numbers of `old.run`."""
        if self.old is None:
            return None
        return self.old.run.entities(self.old.accept, self.review.verdicts(self.old.run)).labels

    @cached_property
    def evidence(self) -> Evidence:
        state, figures = self.governance.state, self.figures
        accept, reject = self.thresholds.accept, self.thresholds.reject
        version = state.versions[-1]
        return Evidence(
            run=self.run.event.sequence,
            model=self.run.scored.model,
            data=self.run.scored.data,
            accept=accept,
            reject=reject,
            quality=figures.assess(accept),
            after_review=figures.after_review(self.thresholds),
            workload=self._workload(),
            decisions=len(self.verdicts.left),
            in_force=self._in_force(),
            targets=self._targets(),
            sensitivity=tuple(
                Point(accept=accept + step, quality=figures.assess(accept + step)) for step in STEPS
            ),
            estimated_at=version.estimated_at,
            estimated_by=version.estimated_by,
            estimates_verified=version.verified,
            method=version.event.action.method,
            doubts=staleness.doubts(state),
            notes=(*self._notes(), *self.caveats, *flags.unowned(state)),
        )

    def _workload(self) -> Workload:
        band = borderline(self.run, self.thresholds)
        undecided = band.waiting(self.review.state(self.run))
        seconds = self.review.seconds_per_decision()
        return Workload(pairs=len(band), undecided=undecided, seconds_each=seconds)

    def _in_force(self) -> InForce | None:
        in_force, approval = self.governance.thresholds(), self.governance.in_force()
        if in_force is None or self.old is None:
            return None
        same_model = self.old.run is self.run
        if same_model:
            quality = self.figures.assess(in_force.accept)
        elif measured := self._assess_older(self.old):
            quality = measured
        elif approval:
            quality = self.governance.store.artifacts.document(approval.evidence, Evidence).quality
        else:
            quality = None
        return InForce(
            accept=in_force.accept,
            reject=in_force.reject,
            approval=approval.id if approval else None,
            quality=quality,
            same_model=same_model,
            gained=len(self.changes.gained),
            lost=len(self.changes.lost),
        )

    def _assess_older(self, old: Cut) -> Assessment | None:
        """An older model's links on today's evidence, if that evidence covers every one."""
        if old.run.scored.records != self.run.scored.records:
            return None
        rows = self.run.rows_of(old.accepted.left, old.accepted.right)
        if (rows < 0).any():
            return None
        accepted = np.zeros(len(self.run.pairs), bool)
        accepted[rows] = True
        above, below = (self.figures.evidence.within(side) for side in (accepted, ~accepted))
        return self.figures.assessment(rates(above, below, self.figures.lost), len(rows))

    def _targets(self) -> Targets | None:
        state = self.governance.state
        if not state.targets:
            return None
        latest = state.targets[-1]
        return Targets(
            precision=latest.action.precision,
            recall=latest.action.recall,
            sample_size=latest.action.sample_size,
            plan=latest.action.plan,
            registered_at=latest.time,
            amendments=len(state.targets) - 1,
            blind=state.before_results(latest),
        )

    def _notes(self) -> Iterator[str]:
        model, targets = self.run.model, self._targets()
        if self.figures.basis == "model":
            yield (
                "The figures rest only on the model’s own probabilities, which can be tens of "
                "points out. A reviewed quality sample would give true ones."
            )
        labels, planned = self.figures.evidence.labels, targets and targets.sample_size
        if self.figures.basis == "sample" and planned and labels < planned:
            yield f"Only {labels:,} of the {planned:,} planned pairs are reviewed."
        if self.old and self.old.run.scored.records != self.run.scored.records:
            yield (
                f"What is in force was last run on other data, {self.old.run.scored.data}. Links "
                "gained and lost go by id, and include those that new records bring."
            )
        if targets and not targets.blind:
            yield "The targets were last set after results were in the project."
        if not self.run.scored.imported and self.thresholds.reject < model.spec.floor:
            yield f"Pairs below {model.spec.floor:g} bits were not kept, whatever the threshold."
        fixed = [
            name
            for name, fits in model.levels.items()
            if any("fixed" in (fit.m.origin, fit.u.origin) for fit in fits)
        ]
        if fixed:
            reason = self.governance.state.versions[-1].event.action.reason or "none was given"
            yield f"Values are fixed, not estimated, for {', '.join(fixed)}. Reason: {reason}."
