"""What a threshold achieves, and what that statement rests on."""

from typing import Literal

from cutline.document import Document

Basis = Literal["truth", "sample", "model"]


class Estimate(Document):
    """A rate, with its 95% interval when it comes from a sample. An undefined rate is 0."""

    estimate: float
    low: float | None = None
    high: float | None = None
    defined: bool = True

    def text(self) -> str:
        """`98.5%`, or a dash. A rate that falls short of all is not rounded to it."""
        if 0.9995 <= self.estimate < 1:
            return ">99.9%"
        return f"{self.estimate:.1%}" if self.defined else "–"

    def interval(self) -> str:
        """`97.2 to 99.4`, or nothing."""
        if self.low is None or self.high is None:
            return ""
        return f"{100 * self.low:.1f} to {100 * self.high:.1f}"

    def __str__(self) -> str:
        return f"{self.text()} ({self.interval()})" if self.interval() else self.text()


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
            "Overall recall": self.recall_overall,
            "F1": self.f1,
            "MCC": self.mcc,
        }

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
