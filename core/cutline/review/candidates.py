"""What else is known about a pair's records."""

from dataclasses import dataclass

import numpy as np

from cutline.review.state import OUTCOMES, UNDECIDED, ReviewState
from cutline.runs.run import Run
from cutline.thresholds import Thresholds

_STATES = {"accept": "accepted", "review": "borderline", "reject": "rejected"}


@dataclass(frozen=True)
class Candidate:
    """Another kept pair that holds one of the records in hand."""

    own: int
    other: int
    weight: float
    state: str
    """Its outcome if somebody decided it, and otherwise what the thresholds make of it."""


def other_candidates(
    run: Run,
    review_state: ReviewState,
    pair: tuple[int, int],
    thresholds: Thresholds,
    limit: int,
) -> list[Candidate]:
    """The strongest other partners of either record, each once."""
    rows = np.union1d(*(run.rows_with(record) for record in pair))[::-1]
    best = run.pairs.take(rows[: 2 * limit + 1])
    found: dict[int, Candidate] = {}
    for left, right, weight, outcome in zip(
        *(column.tolist() for column in (best.left, best.right, best.weight)),
        review_state.outcome(best.left, best.right).tolist(),
        strict=True,
    ):
        own, other = (left, right) if left in pair else (right, left)
        state = _STATES[thresholds.outcome(weight)]
        if outcome != UNDECIDED:
            state = f"decided: {OUTCOMES[outcome]}"
        if other not in pair:
            found.setdefault(other, Candidate(own, other, weight, state))
    return list(found.values())[:limit]
