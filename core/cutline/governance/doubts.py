"""What an approver must acknowledge. A signature holds the codes; the sentences are for display."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from cutline.governance import staleness
from cutline.governance.evidence import Evidence
from cutline.governance.state import State
from cutline.quality.review_quality import ReviewQuality
from cutline.register.numbering import Numbering
from cutline.review.result import Result
from cutline.runs.run import Run
from cutline.spec.defaults import is_drafted_suffix
from cutline.spec.edits import comparison_named

TOO_WIDE = 0.5
"""Limits on precision this far apart, as from the truth for a few pairs, measure nothing."""


class Doubt(NamedTuple):
    code: str
    text: str


def doubts(state: State, run: Run, evidence: Evidence) -> list[Doubt]:
    """The gravest first: those about the evidence, then the model, then the data."""
    about_model = zip(run.model_event.action.doubts, run.model.doubts, strict=True)
    return [
        *_about_evidence(evidence),
        *_fixed_by_hand(run),
        *(Doubt(code, str(doubt)) for code, doubt in about_model),
        *(Doubt(*drift) for drift in staleness.drifted(state).items()),
    ]


def with_doubts(evidence: Evidence, found: list[Doubt]) -> Evidence:
    listed = {"codes": tuple(d.code for d in found), "doubts": tuple(d.text for d in found)}
    return evidence.model_copy(update=listed)


def about_churn(state: State, numbering: Numbering) -> Iterator[Doubt]:
    limits = state.policy.limits
    if numbering.churn > limits.churn:
        yield Doubt(
            "churn",
            f"{numbering.churn:.1f}% of the last release’s entities would be merged, split or "
            f"retired; the limit is {limits.text('churn')}.",
        )


def about_partners(result: Result) -> Iterator[Doubt]:
    """Grouping keeps to a limit on partners, but reviewers' matches overrule it."""
    records, cardinality = result.run.records, result.run.model.spec.cardinality
    if not cardinality.binds(records):
        return
    by_source = np.split(result.entities.labels, records.starts[1:-1])
    singles = compress(by_source, cardinality.singles(records))
    if broken := len({e for labels in singles for e in np.flatnonzero(np.bincount(labels) > 1)}):
        yield Doubt(
            "partners",
            f"Verdicts break the rule of {cardinality.rule}. Entities that break it: {broken:,}. "
            "Settle them in the conflicts queue.",
        )


def _about_evidence(evidence: Evidence) -> Iterator[Doubt]:
    basis, targets = evidence.headline.basis, evidence.targets
    precision, review = evidence.headline.precision, evidence.review or ReviewQuality()
    if basis == "model":
        yield Doubt(
            "unmeasured",
            "Nothing has measured this result. Its figures are the model’s own guess, which can "
            "be tens of points out.",
        )
    elif (precision.high or 0) - (precision.low or 0) > TOO_WIDE:
        text = f"Too little is measured to judge this result. Its precision is {precision}."
        yield Doubt("unmeasured", text)
    for target in evidence.against_targets():
        if target.verdict == "missed":
            yield Doubt(
                f"target:{target.rate}",
                f"A registered target is missed. {target.name} is {target.result}, against "
                f"{target.goal:.1%}.",
            )
    if targets and targets.sample_size and review.answered < targets.sample_size:
        yield Doubt(
            "sample_unfinished",
            f"The registered sample is not done: {review.answered:,} of {targets.sample_size:,} "
            "pairs are answered.",
        )
    if basis == "sample" and "one_reviewer" in review.findings:
        yield Doubt("one_reviewer", review.describe("one_reviewer"))


def _fixed_by_hand(run: Run) -> Iterator[Doubt]:
    model = run.model
    fixed = ["the prior"] if model.prior and model.prior.origin == "fixed" else []
    fixed += [
        name
        for name, fits in model.levels.items()
        if any("fixed" in (fit.m.origin, fit.u.origin) for fit in fits)
        and not is_drafted_suffix(comparison_named(model.spec, name))
    ]
    if fixed:
        reason = run.model_event.action.reason.rstrip(".") or "none was given"
        yield Doubt(
            "fixed", f"Values are fixed, not estimated, for {', '.join(fixed)}. Reason: {reason}."
        )
