"""Merge adjacent levels that the data cannot tell apart (after cpplink).

Two levels make a 2×2 table of m × expected matches and u × expected non-matches. They merge when
the table's G² test gives p ≥ alpha, or when their weights differ by less than a minimum gap. The
pooled level is then tested against the next.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log2
from typing import Literal

import numpy as np

from cutline.document import Document
from cutline.engine.model.model import LevelFit
from cutline.errors import InputError
from cutline.spec.edits import revise
from cutline.spec.levels import Comparison, Condition, Level
from cutline.workshop.information import g_squared, p_value


@dataclass(frozen=True)
class Criteria:
    """When two levels count as the same."""

    alpha: float = 0.01
    min_gap: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.alpha <= 1:
            raise InputError(f"Alpha is a probability above 0, such as 0.01, not {self.alpha:g}.")
        if not 0 <= self.min_gap < float("inf"):
            raise InputError(f"The minimum gap is 0 bits or more, not {self.min_gap:g}.")


class MergeTest(Document):
    """A level, pooled with any that it has absorbed, against the next."""

    pooled: bool
    g2: float
    p: float
    gap: float
    verdict: Literal["keep", "merge", "refused"]
    note: str = ""


@dataclass(frozen=True)
class Merged:
    """The comparison that results, and a test for each of the old levels but the last."""

    comparison: Comparison
    tests: tuple[MergeTest, ...]


def merge_levels(
    comparison: Comparison,
    fits: Sequence[LevelFit],
    matches: float,
    non_matches: float,
    criteria: Criteria,
    implies: Callable[[Condition, Condition], bool],
) -> Merged:
    """`fits` are in the order of `comparison.levels`, the strongest first."""
    kept: list[Level] = []
    tests: list[MergeTest] = []
    level, m, u = comparison.levels[0], fits[0].m.value, fits[0].u.value
    for weaker, fit in zip(comparison.levels[1:], fits[1:], strict=True):
        counts = np.array([[m, u], [fit.m.value, fit.u.value]]) * [matches, non_matches]
        g2, gap = g_squared(counts), abs(log2(m / u) - fit.weight)
        verdict: Literal["keep", "merge", "refused"] = "refused"
        note = ""
        if p_value(g2) < criteria.alpha and gap >= criteria.min_gap:
            verdict = "keep"
        elif weaker.always and not kept:
            note = "Merging would leave no test. If it tells nothing, remove the comparison."
        elif not implies(level, weaker):
            note = (
                f"“{level.title}” does not imply “{weaker.title}”, so some of its pairs would "
                "fall further."
            )
        else:
            verdict = "merge"
            weaker, note = _absorb(comparison, level, weaker)
        pooled = bool(tests) and tests[-1].verdict == "merge"
        tests.append(
            MergeTest(pooled=pooled, g2=g2, p=p_value(g2), gap=gap, verdict=verdict, note=note)
        )
        if verdict != "merge":
            kept.append(level)
            m = u = 0.0
        level, m, u = weaker, m + fit.m.value, u + fit.u.value
    return Merged(revise(comparison, levels=(*kept, level)), tuple(tests))


def _absorb(comparison: Comparison, deleted: Level, heir: Level) -> tuple[Level, str]:
    """The weaker level once it also holds the stronger one's pairs, and any warning."""
    heir = revise(heir, m=_pooled(deleted.m, heir.m), u=_pooled(deleted.u, heir.u))
    if deleted.metric != "exact" or comparison.frequency == "none" or not deleted.frequency_weight:
        return heir, ""
    if heir.always:
        return (
            heir,
            f"The frequency adjustment of “{deleted.title}” is lost: no test is left for it.",
        )
    heir = revise(
        heir,
        frequency_weight=deleted.frequency_weight,
        frequency_field=deleted.frequency_field,
        frequency_floor=deleted.frequency_floor,
    )
    return heir, f"The frequency adjustment of “{deleted.title}” moves to “{heir.title}”."


def _pooled(first: float | None, second: float | None) -> float | None:
    """A pooled value stays fixed only when both of its parts were."""
    return None if first is None or second is None else min(1.0, first + second)


def pattern_bits(comparisons: Sequence[Comparison]) -> int:
    """The bits that hold one agreement pattern: each comparison's levels, and missing."""
    return sum(len(comparison.levels).bit_length() for comparison in comparisons)
