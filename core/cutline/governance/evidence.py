"""The evidence behind a proposal: the document that an approver sees, and whose hash they sign.

It holds counts and rates, never a record's id or values.
"""

import hashlib
from datetime import datetime
from typing import Literal

from cutline.document import Document
from cutline.quality.assessment import Assessment, Estimate
from cutline.thresholds import Thresholds

Verdict = Literal["met", "not yet shown", "missed"]


class Point(Document):
    """One row of the table of sensitivity to the threshold."""

    accept: float
    quality: Assessment


class InForce(Thresholds):
    """The thresholds that the proposal would replace."""

    approval: str | None
    """None for inherited thresholds."""
    quality: Assessment | None
    """On today's evidence where that covers its links; else as its approvers saw it, if any did."""
    same_model: bool
    """If not, its bits are on another scale."""
    gained: int
    lost: int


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


class Evidence(Thresholds):
    """What accepting from `accept` and rejecting below `reject` would mean for one run."""

    run: int
    model: str
    data: str
    quality: Assessment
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

    @property
    def digest(self) -> str:
        """Its name as an artifact."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def verdict(self, result: Estimate, target: float) -> Verdict:
        """A target is met only by the truth, or by the lower end of a sample's interval."""
        if self.quality.basis == "model" or not result.defined:
            return "not yet shown"
        low = result.estimate if result.low is None else result.low
        high = result.estimate if result.high is None else result.high
        return "met" if low >= target else "missed" if high < target else "not yet shown"

    def against_targets(self) -> list[tuple[str, float, Estimate, Verdict]]:
        """Each target's name and value, with the result at the accept threshold and a verdict."""
        if self.targets is None:
            return []
        rows = (
            ("Precision", self.targets.precision, self.quality.precision),
            ("Recall among kept pairs", self.targets.recall, self.quality.recall),
        )
        return [(name, goal, result, self.verdict(result, goal)) for name, goal, result in rows]
