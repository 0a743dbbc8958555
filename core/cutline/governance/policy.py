"""The policy: who decides what, for how long it stands, and how far the data may drift."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import datetime
from math import inf
from typing import Annotated, Any, ClassVar, Literal, Self

import pydantic

from cutline.document import Document, RevisedDocument

Subject = Literal["thresholds", "model", "spec", "release"]
Measure = Literal["missing", "values", "u", "weights", "size"]
Move = Literal["outside", "change", "churn"]
Trimmed = Annotated[str, pydantic.StringConstraints(strip_whitespace=True)]

SUBJECTS: dict[Subject, str] = {
    "thresholds": "the thresholds",
    "model": "m and u",
    "spec": "the spec",
    "release": "release",
}
MEASURES: dict[Measure, str] = {
    "missing": "missingness",
    "values": "value frequencies",
    "u": "u",
    "weights": "the weight distribution",
    "size": "the size of a source",
}
LIMITS: dict[str, tuple[str, str]] = {
    **{measure: (f"drift in {title}", " bits") for measure, title in MEASURES.items()},
    "outside": ("decisions outside the band that change the result", ""),
    "change": ("unforeseen change in the result", "%"),
    "churn": ("released entities that are merged, split or retired", "%"),
}
"""The title and unit of each field of `Limits`."""
_LOOSER = {
    "approvals": "fewer approvals",
    "proposers": "more people may propose",
    "approvers": "other people may approve",
    "review_months": "a longer review interval",
    "owner": "no owner or mandate",
}


class Right(Document):
    """One row of the decision-rights matrix. People are named by their first public key."""

    team: Trimmed = ""
    mandate: Trimmed = ""
    proposers: tuple[str, ...] = ()
    """Empty means anybody who holds the role."""
    approvers: tuple[str, ...] = ()
    """Whose signatures count. Empty means any approver's."""
    approvals: int = pydantic.Field(default=1, ge=0, le=20)
    review_months: int | None = pydantic.Field(default=None, ge=1, le=1200)
    """How long the decision stands. For m and u it is their allowed age."""

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.approvers and self.approvals > len(set(self.approvers)):
            raise ValueError("more approvals are needed than there are named approvers")
        return self

    def loosenings(self, new: "Right") -> Iterator[str]:
        """The safeguards that `new` takes away, as keys of `_LOOSER`."""
        if new.approvals < self.approvals:
            yield "approvals"
        if _widens(self.proposers, new.proposers):
            yield "proposers"
        if _widens(self.approvers, new.approvers):
            yield "approvers"
        if self.review_months and (new.review_months or inf) > self.review_months:
            yield "review_months"
        if (self.team and not new.team) or (self.mandate and not new.mandate):
            yield "owner"


class Limits(RevisedDocument):
    """How far an extract may drift, and the result move, from what was signed for."""

    earlier: ClassVar[dict[str, Any]] = {"size": 0.9, "outside": 0, "change": 20.0, "churn": 10.0}

    missing: float = pydantic.Field(default=0.01, gt=0)
    values: float = pydantic.Field(default=0.05, gt=0)
    u: float = pydantic.Field(default=0.5, gt=0)
    weights: float = pydantic.Field(default=0.05, gt=0)
    size: float = pydantic.Field(default=0.9, gt=0)
    """A source that loses half its records has shrunk by one bit."""
    outside: int = pydantic.Field(default=0, ge=0)
    change: float = pydantic.Field(default=20.0, ge=0)
    churn: float = pydantic.Field(default=10.0, ge=0)

    def of(self, name: str) -> float:
        return float(dict(self)[name])

    def text(self, name: str) -> str:
        return f"{self.of(name):g}{LIMITS[name][1]}"


class Policy(Document):
    """A right for each decision, and the limits."""

    thresholds: Right = pydantic.Field(default_factory=lambda: Right(review_months=12))
    model: Right = pydantic.Field(default_factory=lambda: Right(review_months=12))
    spec: Right = pydantic.Field(default_factory=Right)
    release: Right = pydantic.Field(default_factory=lambda: Right(approvals=0))
    limits: Limits = pydantic.Field(default_factory=Limits)
    retention_months: int | None = pydantic.Field(default=None, ge=1, le=1200)
    """How long after its arrival an extract may be kept, unless it is the current one."""

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if not self.thresholds.approvals:
            raise ValueError("the thresholds need at least one approval")
        if not (self.thresholds.review_months and self.model.review_months):
            raise ValueError("the thresholds and m and u each need a review interval")
        return self

    @property
    def rights(self) -> dict[Subject, Right]:
        return {
            "thresholds": self.thresholds,
            "model": self.model,
            "spec": self.spec,
            "release": self.release,
        }

    def loosenings(self, new: "Policy") -> list[tuple[Subject, str]]:
        """A code for each thing that `new` relaxes, with the decision whose approvers guard it."""
        found: list[tuple[Subject, str]] = [
            (subject, f"{subject}.{change}")
            for subject, right in self.rights.items()
            for change in right.loosenings(new.rights[subject])
        ]
        if self.retention_months and (new.retention_months or inf) > self.retention_months:
            found.append(("thresholds", "retention"))
        return found + [
            ("thresholds", f"limits.{measure}")
            for measure in LIMITS
            if new.limits.of(measure) > self.limits.of(measure)
        ]


def loosening_text(code: str) -> str:
    """A code of `Policy.loosenings` in words. Format 1 stored the words themselves."""
    part, _, name = code.partition(".")
    if code == "retention":
        return "a longer retention period"
    if part == "limits" and name in LIMITS:
        return f"a wider limit on {LIMITS[name][0]}"
    return f"{SUBJECTS[part]}: {_LOOSER[name]}" if part in SUBJECTS and name in _LOOSER else code


def _widens(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    return bool(old) and (not new or not set(new) <= set(old))


def add_months(time: datetime, months: int) -> datetime:
    year, month = divmod(time.year * 12 + time.month - 1 + months, 12)
    day = min(time.day, monthrange(year, month + 1)[1])
    return time.replace(year=year, month=month + 1, day=day)


def months_between(start: datetime, end: datetime) -> int:
    """Whole months."""
    months = (end.year - start.year) * 12 + end.month - start.month
    return max(0, months - (add_months(start, months) > end))
