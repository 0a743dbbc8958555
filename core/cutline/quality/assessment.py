"""What a threshold achieves, and what that statement rests on."""

from typing import Literal, Self

from cutline.document import Document

Basis = Literal["truth", "sample", "model"]


class Estimate(Document):
    """A rate, with its 95% interval or the limits that a truth leaves. An undefined rate is 0."""

    estimate: float
    low: float | None = None
    high: float | None = None
    defined: bool = True

    @classmethod
    def exact(cls, rate: float) -> "Estimate":
        return cls(estimate=rate, low=rate, high=rate)

    def text(self) -> str:
        """`98.5%`, or a dash. A rate that falls short of all is not rounded to it."""
        if 0.9995 <= self.estimate < 1:
            return ">99.9%"
        return f"{self.estimate:.1%}" if self.defined else "–"

    def interval(self) -> str:
        """`97.2 to 99.4`, or nothing."""
        if self.low is None or self.high is None or self.low == self.high:
            return ""
        return f"{100 * self.low:.1f} to {100 * self.high:.1f}"

    def within(self, limits: "Estimate") -> "Estimate":
        """This estimate, with another's limits."""
        return self.model_copy(update={"low": limits.low, "high": limits.high})

    def __str__(self) -> str:
        return f"{self.text()} ({self.interval()})" if self.interval() else self.text()


class Guess(Estimate):
    """A rate that nothing has measured."""

    def __str__(self) -> str:
        return f"not measured (guess {self.text()})" if self.defined else self.text()


UNDEFINED = Estimate(estimate=0.0, defined=False)


class Assessment(Document):
    """The quality of a set of accepted pairs. Only `recall_overall` looks beyond the kept pairs."""

    basis: Basis
    accepted: int
    precision: Estimate
    recall: Estimate
    recall_overall: Estimate
    f1: Estimate
    mcc: Estimate
    labels: int = 0
    """The kept pairs whose truth or clerical label stands behind the figures."""

    def rates(self) -> dict[str, Estimate]:
        """Each rate under the name that a reader sees."""
        return {
            "Precision": self.precision,
            "Recall among kept pairs": self.recall,
            "Overall recall": _shown(self.recall_overall),
            "F1 among kept pairs": self.f1,
            "MCC among kept pairs": self.mcc,
        }

    def with_overall(self, searched: Estimate) -> Self:
        """A search sees few misses, so its estimate yields to a lower recall among kept pairs."""
        if self.basis != "model" and self.recall.defined and searched.low is not None:
            estimate = max(min(searched.estimate, self.recall.estimate), searched.low)
            searched = searched.model_copy(update={"estimate": estimate})
        return self.model_copy(update={"recall_overall": searched})

    def overall_text(self) -> str:
        return str(_shown(self.recall_overall))

    def rests_on(self) -> str:
        """The basis in words, to follow `rests on`."""
        return {
            "truth": f"the truth for {self.labels:,} pairs",
            "sample": f"a clerical sample of {self.labels:,} pairs",
            "model": "only the model’s own probabilities",
        }[self.basis]

    def to_json(self) -> dict[str, object]:
        """The keys that pipelines rely on."""
        rates = {"precision", "recall", "recall_overall", "f1", "mcc"}
        return self.model_dump(exclude={"labels": True} | {rate: {"defined"} for rate in rates})


class PassQuality(Document):
    """The pairs that one pass accepts, before review."""

    name: str
    pairs: int
    precision: Estimate


class ResultQuality(Assessment):
    """The quality of a result, over every pair of records that its entities put together."""

    entities: int
    merged: Estimate
    """The share of entities that hold records which do not match."""
    split: Estimate
    """The share of entities that lack a record which matches theirs."""
    unknown: int = 0
    """The pairs that decisions or grouping have moved, and that no evidence speaks for."""
    passes: tuple[PassQuality, ...] = ()
    """Only where there are matchkeys."""

    def rates(self) -> dict[str, Estimate]:
        shares = {"Entities wrongly merged": self.merged, "Entities wrongly split": self.split}
        passes = {f"Precision of pass “{each.name}”": each.precision for each in self.passes}
        return super().rates() | {name: _shown(share) for name, share in shares.items()} | passes

    def to_json(self) -> dict[str, object]:
        shares = {name: _limits(getattr(self, name)) for name in ("merged", "split")}
        passes = [dict(each) | {"precision": _limits(each.precision)} for each in self.passes]
        return super().to_json() | shares | ({"passes": passes} if passes else {})

    def to_manifest(self) -> dict[str, object]:
        rates = ("precision", "recall", "recall_overall", "merged", "split")
        return {"basis": self.basis} | {name: _limits(getattr(self, name)) for name in rates}


def _limits(rate: Estimate) -> dict[str, object]:
    return rate.model_dump(exclude={"defined"})


def _shown(rate: Estimate) -> Estimate:
    return Guess(**rate.model_dump()) if rate.low is None else rate
