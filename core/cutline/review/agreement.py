"""How far reviewers agree, and how fast they work.

Cohen's kappa is (p_o − p_e) / (1 − p_e): p_o is the share of pairs with the same verdict from both
reviewers, and p_e the share expected from each side's own rates. Only each reviewer's first
verdict on a pair is independent, so revisions and adjudications are left out.
"""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.review.log import BULK, IMPORTED, UNSURE, VERDICTS, Reviewer
from cutline.review.state import ReviewState


@dataclass(frozen=True)
class Agreement:
    """Over the pairs that two people judged. A figure is None where it is undefined."""

    pairs: int
    share: float | None
    kappa: float | None

    @classmethod
    def between(cls, first: Ints, second: Ints) -> "Agreement":
        if not len(first):
            return cls(0, None, None)
        observed = float(np.mean(first == second))
        a, b = (np.bincount(side, minlength=len(VERDICTS)) / len(side) for side in (first, second))
        chance = float(a @ b)
        return cls(len(first), observed, (observed - chance) / (1 - chance) if chance < 1 else None)


@dataclass(frozen=True)
class Work:
    """One reviewer's record."""

    reviewer: Reviewer
    decisions: int
    """Pairs judged alone and questions about entities."""
    in_bulk: int
    unsure: int
    seconds: float | None
    """The median time over a decision."""
    agreement: Agreement


def agreement(state: ReviewState) -> Agreement:
    """Between first and second opinions, over all reviewers."""
    first, second = _opinions(state)
    return Agreement.between(state.log.verdict[first], state.log.verdict[second])


def work(state: ReviewState) -> list[Work]:
    """Each reviewer's counts, pace and agreement with the others."""
    log = state.log
    if not len(log):
        return []
    first, second = _opinions(state)
    own, other = np.append(first, second), np.append(second, first)
    acts = ((np.diff(log.sequence, prepend=0) != 0) & (log.how != BULK)) | (log.how == IMPORTED)
    seconds = np.asarray(log.table["seconds"])
    records = []
    for code, reviewer in enumerate(log.reviewers):
        mine = (log.reviewer == code) & ~log.undone
        timed = seconds[mine & acts & ~np.isnan(seconds)]
        shared = log.reviewer[own] == code
        records.append(
            Work(
                reviewer,
                decisions=int((mine & acts).sum()),
                in_bulk=int((mine & (log.how == BULK)).sum()),
                unsure=int((mine & acts & (log.verdict == UNSURE)).sum()),
                seconds=float(np.median(timed)) if len(timed) else None,
                agreement=Agreement.between(log.verdict[own[shared]], log.verdict[other[shared]]),
            )
        )
    return records


def _opinions(state: ReviewState) -> tuple[Ints, Ints]:
    """The log's rows of each pair's first verdict, and of the first by somebody else."""
    log = state.log
    rows = np.flatnonzero(state.intact & ~log.undone & ~log.adjudicates & (log.how <= IMPORTED))
    _, first, pair = np.unique(state.key[rows], return_index=True, return_inverse=True)
    later = np.flatnonzero(log.reviewer[rows] != log.reviewer[rows[first]][pair])
    pairs, second = np.unique(pair[later], return_index=True)
    return rows[first[pairs]], rows[later[second]]
