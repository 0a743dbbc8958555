"""Why a pair weighs what it does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    """One bar of the waterfall. A pair's terms add up to its weight."""

    name: str
    bits: float
    comparison: str | None = None
    """None for the prior, a correction or the rivals."""
    gamma: int | None = None
    share: float | None = None
    """The agreed value's share of the records, when its frequency counted."""
