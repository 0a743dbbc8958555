"""Gathering the evidence for a pair of thresholds from a project as it is now."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cutline.arrays import Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.governance import flags
from cutline.governance.changes import Changes, changes
from cutline.governance.doubts import about_churn, about_partners, doubts, with_doubts
from cutline.governance.evidence import Evidence, InForce, Point, Targets, Workload
from cutline.governance.governance import Governance
from cutline.governance.state import State
from cutline.quality.assessment import Assessment, ResultQuality
from cutline.quality.figures import Figures
from cutline.quality.quality import Quality
from cutline.quality.rates import rates
from cutline.quality.review_quality import ReviewQuality
from cutline.register.numbering import Numbering
from cutline.register.register import Register
from cutline.review.queues import borderline
from cutline.review.result import Result
from cutline.review.review import Review, binding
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
    quality: Quality
    run: Run
    figures: Figures
    caveats: tuple[str, ...]
    """About the evidence behind the figures."""
    thresholds: Thresholds
    proposer: str = ""
    """Their key, so that the evidence can say what they reviewed themselves."""
    since: int | None = None
    """With an event's number, they are set against themselves with the decisions of that time."""
    draft: bool = False
    """True leaves the sealed verdicts out of both results. Evidence needs them all."""

    @classmethod
    def of(
        cls, governance: Governance, runs: Runs, review: Review, quality: Quality, cuts: Thresholds
    ) -> "ProposalPreview":
        caveats = tuple(quality.caveats())
        return cls(governance, runs, review, quality, quality.run, quality.figures(), caveats, cuts)

    @cached_property
    def visible(self) -> "ProposalPreview":
        """For whatever shows this user links, or counts those of a few records."""
        return replace(self, draft=True) if self.review.sealed(self.run) else self

    @cached_property
    def new(self) -> Result:
        return Result(self.run, self.thresholds.accept, self.verdicts, None)

    @cached_property
    def old(self) -> Result | None:
        """The threshold in force, on the latest run of the model that it was set for."""
        if self.since is not None:
            return replace(self.new, verdicts=self._verdicts_on(self.run, self.since))
        in_force, scored = self.governance.thresholds(), self.governance.state.scale_run
        if in_force is None or scored is None:
            return None
        if scored.action.records in self.governance.state.erased_extracts:
            return None
        if scored.action.model != self.run.scored.model:
            run = self.runs.run(scored)
            return Result(run, in_force.accept, self._verdicts_on(run), None)
        same = in_force.accept == self.new.accept
        return self.new if same else replace(self.new, accept=in_force.accept)

    @cached_property
    def verdicts(self) -> Verdicts:
        return self._verdicts_on(self.run)

    def _verdicts_on(self, run: Run, until: int | None = None) -> Verdicts:
        state = self.review.state(run, until)
        return binding(run, state.without(self.review.sealed(run).rows) if self.draft else state)

    @cached_property
    def changes(self) -> Changes:
        return changes(self.old, self.new)

    @property
    def new_entities(self) -> Ints:
        return self.new.entities.labels

    @property
    def old_entities(self) -> Ints | None:
        """By the record numbers of `old.run`."""
        return None if self.old is None else self.old.entities.labels

    @cached_property
    def numbering(self) -> Numbering:
        return Register(self.governance.store, self.runs).number(self.new)

    @cached_property
    def released(self) -> ResultQuality:
        return self.quality.released(self.new)

    @cached_property
    def review_quality(self) -> ReviewQuality:
        return self.quality.review_quality(self.new, released=self.released)

    @cached_property
    def evidence(self) -> Evidence:
        state, figures = self.governance.state, self.figures
        accept, reject = self.thresholds.accept, self.thresholds.reject
        version = state.versions[-1]
        found = Evidence(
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
            targets=targets_of(state),
            sensitivity=tuple(
                Point(accept=accept + step, quality=figures.assess(accept + step)) for step in STEPS
            ),
            estimated_at=version.estimated_at,
            estimated_by=version.estimated_by,
            estimates_verified=version.verified,
            method=version.event.action.method,
            doubts=(),
            notes=(*self._notes(), *self.caveats, *flags.unowned(state)),
            result=self.new.digest,
            links=len(self.new.links.left),
            released=self.released,
            review=self.review_quality,
            reviewers=self._reviewers(),
        )
        listed = doubts(state, self.run, found)
        listed += [*about_partners(self.new), *about_churn(state, self.numbering)]
        return with_doubts(found, listed)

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
        quality: Assessment = (
            self.released if self.old is self.new else self.quality.released(self.old)
        )
        if not same_model and quality.basis == "model":
            document = self.governance.store.artifacts.document
            signed = approval and document(approval.evidence, Evidence).headline
            quality = self._assess_older(self.old) or signed or quality
        return InForce(
            accept=in_force.accept,
            reject=in_force.reject,
            approval=approval.id if approval else None,
            quality=quality,
            same_model=same_model,
            gained=len(self.changes.gained),
            lost=len(self.changes.lost),
            links=len(self.old.links.left),
            entities=len(self.old.entities.sizes),
            is_own=self.since is not None,
        )

    def _assess_older(self, old: Result) -> Assessment | None:
        """An older model's accepted pairs on today's sample, if this run kept every one."""
        if self.figures.basis == "model" or old.run.scored.records != self.run.scored.records:
            return None
        linked = old.run.pairs.take(slice(old.run.pairs.first_at(old.accept), None))
        rows = self.run.rows_of(linked.left, linked.right)
        if (rows < 0).any():
            return None
        accepted = np.zeros(len(self.run.pairs), bool)
        accepted[rows] = True
        above, below = (self.figures.evidence.within(side) for side in (accepted, ~accepted))
        return self.figures.assessment(rates(above, below, self.figures.lost), len(rows))

    def _reviewers(self) -> dict[str, int]:
        people, counts = self.governance.state.people, Counter[str]()
        for each in self.review_quality.reviewers:
            name = people.name_of(each.key)
            if people.get(each.key) == people.get(self.proposer):
                name += " (the proposer)"
            counts[f"{each.claimed}, imported by {name}" if each.claimed else name] += each.verdicts
        return dict(counts)

    def _notes(self) -> Iterator[str]:
        model, targets = self.run.model, targets_of(self.governance.state)
        review = self.review_quality
        said = ("one_reviewer", "sample_spent")  # As a doubt, and as a caveat.
        yield from (review.describe(code) for code in review.findings if code not in said)
        if self.old is None and self.governance.thresholds() and self.governance.state.scale_run:
            yield "What is in force was last run on an erased extract, so no change is counted."
        if self.old and self.old.run.scored.records != self.run.scored.records:
            yield (
                f"What is in force was last run on other data, {self.old.run.scored.data}. Links "
                "gained include those that new records bring."
            )
        if self.numbering.earlier and len(self.numbering.changes):
            yield self.numbering.sentence()
        if targets and not targets.blind:
            yield "The targets were last set after results were in the project."
        if not self.run.scored.imported and self.thresholds.reject < model.spec.floor:
            yield f"Pairs below {model.spec.floor:g} bits were not kept, whatever the threshold."


def targets_of(state: State) -> Targets | None:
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
