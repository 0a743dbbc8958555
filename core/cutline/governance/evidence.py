"""The evidence behind a proposal: the document that an approver sees, and whose hash they sign.

It holds counts and rates, never a record's id or values.
"""

from datetime import datetime
from typing import Literal, NamedTuple

import pydantic

from cutline.document import Document
from cutline.quality.assessment import Assessment, Basis, Estimate, ResultQuality
from cutline.quality.review_quality import ReviewQuality
from cutline.thresholds import Thresholds

Attainment = Literal["met", "not yet shown", "missed"]


class Point(Document):
    """One row of the table of sensitivity to the threshold."""

    accept: float
    quality: Assessment


class InForce(Thresholds):
    """The thresholds that the proposal would replace."""

    approval: str | None
    """None for inherited thresholds."""
    quality: ResultQuality | Assessment | None
    """Of its file: on today's evidence if there is any, else as any approvers saw it."""
    same_model: bool
    """If not, its bits are on another scale."""
    gained: int
    lost: int
    """Links of the released file, after decisions and grouping."""
    links: int | None = None
    entities: int | None = None
    is_own: bool = False
    """True when the thresholds are set against themselves, as they were last signed for."""


class Workload(Document):
    """The pairs between the thresholds."""

    pairs: int
    undecided: int
    seconds_each: float

    @property
    def seconds(self) -> float:
        return self.undecided * self.seconds_each


class Targets(Document):
    """The targets as last registered."""

    precision: float
    recall: float
    sample_size: int | None
    plan: str
    registered_at: datetime
    amendments: int
    blind: bool
    """True when they were set before any truth or clerical decision was in the project."""


class TargetResult(NamedTuple):
    rate: str
    name: str
    goal: float
    result: Estimate
    verdict: Attainment


class Evidence(Thresholds):
    """What accepting from `accept` and rejecting below `reject` would mean for one run."""

    run: int
    model: str
    data: str
    quality: Assessment
    """Of the pairs from `accept` up, before decisions and grouping."""
    after_review: Assessment
    workload: Workload
    decisions: int
    in_force: InForce | None
    targets: Targets | None
    sensitivity: tuple[Point, ...]
    estimated_at: datetime
    estimated_by: str
    estimates_verified: bool
    method: str
    doubts: tuple[str, ...]
    """What the approver must acknowledge."""
    notes: tuple[str, ...]
    """What else they should know."""
    codes: tuple[str, ...] = ()
    """One for each doubt. Format 1 had neither this field nor the next ones."""
    result: str = ""
    """The `Result.digest` of the file that would be released."""
    links: int | None = None
    released: ResultQuality | None = None
    review: ReviewQuality | None = None
    reviewers: dict[str, int] = pydantic.Field(default_factory=dict)
    """The verdicts on the sample and the search, by who gave them."""

    @property
    def headline(self) -> Assessment:
        """The figures of the file itself. Format 1 had only those of the accepted pairs."""
        return self.released or self.quality

    def against_targets(self) -> list[TargetResult]:
        if self.targets is None:
            return []
        found, goals = self.headline, self.targets
        rows = (
            ("precision", "Precision", goals.precision, found.precision),
            ("recall", "Recall among kept pairs", goals.recall, found.recall),
        )
        return [
            TargetResult(rate, name, goal, result, _verdict(found.basis, result, goal))
            for rate, name, goal, result in rows
        ]

    def review_facts(self) -> dict[str, str]:
        """The quality of the review, for display. Empty when nothing was drawn."""
        if self.review is None or not (self.review.drawn or self.review.search_drawn):
            return {}
        people = "; ".join(f"{name}: {count:,}" for name, count in self.reviewers.items())
        return {"Verdicts by": people or "nobody yet"} | self.review.lines()

    def missed(self) -> list[str]:
        return [target.rate for target in self.against_targets() if target.verdict == "missed"]


def _verdict(basis: Basis, result: Estimate, goal: float) -> Attainment:
    """A target is met only by the truth, or by the lower end of an interval."""
    if basis == "model" or not result.defined:
        return "not yet shown"
    low = result.estimate if result.low is None else result.low
    high = result.estimate if result.high is None else result.high
    return "met" if low >= goal else "missed" if high < goal else "not yet shown"
