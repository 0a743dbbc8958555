"""What else is known about a pair's records."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from cutline.review.review import Review
from cutline.review.state import OUTCOMES, UNDECIDED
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

    @property
    def is_link(self) -> bool:
        return self.state in ("accepted", "decided: match")


def candidates_of(
    review: Review, run: Run, records: Sequence[int], thresholds: Thresholds, limit: int = 8
) -> dict[int, list[Candidate]]:
    """Each record's strongest partners, the strongest first. A sealed verdict is left out."""
    rows = [run.rows_with(record)[::-1][:limit] for record in records]
    best = run.pairs.take(np.concatenate([np.empty(0, np.int64), *rows]))
    outcomes = review.outcomes(run, best.left, best.right)
    found: dict[int, list[Candidate]] = {record: [] for record in records}
    owners = np.repeat(records, list(map(len, rows)))
    columns = (column.tolist() for column in (owners, best.left, best.right, best.weight, outcomes))
    for own, left, right, weight, outcome in zip(*columns, strict=True):
        state = _STATES[thresholds.outcome(weight)]
        if outcome != UNDECIDED:
            state = f"decided: {OUTCOMES[outcome]}"
        found[own].append(Candidate(own, right if own == left else left, weight, state))
    return found


def other_candidates(
    review: Review, run: Run, pair: tuple[int, int], thresholds: Thresholds, limit: int
) -> list[Candidate]:
    """The strongest other partners of either record, each once."""
    both = chain(*candidates_of(review, run, pair, thresholds, limit + 1).values())
    found: dict[int, Candidate] = {}
    for candidate in sorted(both, key=lambda each: -each.weight):
        if candidate.other not in pair:
            found.setdefault(candidate.other, candidate)
    return list(found.values())[:limit]
