"""The two thresholds, as one value."""

import math
from typing import Literal, Self

import pydantic

from cutline.document import Document
from cutline.errors import InputError


class Thresholds(Document):
    """Accept from `accept` bits, reject below `reject`, and review between. They may be equal."""

    accept: float
    reject: float

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if self.reject > self.accept:
            raise ValueError("the reject threshold cannot be above the accept threshold")
        return self

    @staticmethod
    def of(accept: "float | Thresholds", reject: float | None = None) -> "Thresholds":
        """From what a user gives. Without `reject`, nothing is left to review."""
        if isinstance(accept, Thresholds):
            return accept.thresholds
        reject = accept if reject is None else reject
        for bits in (accept, reject):
            if not math.isfinite(bits):
                raise InputError(f"A threshold must be a finite number of bits, not {bits}.")
        if reject > accept:
            raise InputError("The reject threshold cannot be above the accept threshold.")
        return Thresholds(accept=accept, reject=reject)

    @property
    def thresholds(self) -> "Thresholds":
        """The value alone, from an event or a document that extends it."""
        return Thresholds(accept=self.accept, reject=self.reject)

    @property
    def has_band(self) -> bool:
        return self.reject < self.accept

    def with_accept(self, accept: float) -> "Thresholds":
        """Moving one threshold past the other takes that one along."""
        return Thresholds.of(accept, min(accept, self.reject))

    def with_reject(self, reject: float) -> "Thresholds":
        return Thresholds.of(max(self.accept, reject), reject)

    def outcome(self, weight: float) -> Literal["accept", "review", "reject"]:
        return "accept" if weight >= self.accept else "reject" if weight < self.reject else "review"

    def text(self) -> str:
        accepting = f"accepting from {self.accept:g} bit{'s' * (abs(self.accept) != 1)}"
        return f"{accepting} and rejecting below {self.reject:g}" if self.has_band else accepting
