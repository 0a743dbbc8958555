"""The cuts of a ladder of bins that carry the most evidence, by dynamic programming.

With bins ordered from the most alike, best[k][j] is the largest Σ m·log2(m/u) from splitting the
first j bins into k levels:  best[k][j] = max over i < j of best[k−1][i] + evidence(bins i..j).
"""

import numpy as np

from cutline.arrays import Floats
from cutline.workshop.information import evidence_terms


def _running(shares: Floats) -> Floats:
    return np.vstack([np.zeros(shares.shape[1]), shares.cumsum(axis=0)])


def ladder_evidence(m: Floats, u: Floats, ends: tuple[int, ...]) -> float:
    """Σ m·log2(m/u) when each level takes the bins up to its end, exclusive.

    `m` and `u` have a row for each bin, and a column for each later level: the one that takes the
    pair when the ladder does not.
    """
    m_to, u_to = _running(m), _running(u)
    edges = [0, *ends]
    levels = evidence_terms(np.diff(m_to[edges].sum(axis=1)), np.diff(u_to[edges].sum(axis=1)))
    rest = evidence_terms(m[edges[-1] :].sum(axis=0), u[edges[-1] :].sum(axis=0))
    return float(levels.sum() + rest.sum())


def best_cuts(m: Floats, u: Floats, count: int) -> tuple[int, ...]:
    """The ends of `count` levels that maximise `ladder_evidence`. The last bin is in no level."""
    bins = len(m)
    m_to, u_to = _running(m).sum(axis=1)[:bins], _running(u).sum(axis=1)[:bins]
    span = evidence_terms(np.triu(m_to - m_to[:, None]), np.triu(u_to - u_to[:, None]))
    span[np.tril_indices(bins)] = -np.inf
    best = np.where(np.arange(bins) == 0, 0.0, -np.inf)
    starts = []
    for _ in range(count):
        totals = best[:, None] + span
        starts.append(totals.argmax(axis=0))
        best = totals.max(axis=0)
    rest = evidence_terms(m[::-1].cumsum(axis=0)[::-1], u[::-1].cumsum(axis=0)[::-1]).sum(axis=1)
    ends = [int((best + rest).argmax())]
    for start in starts[:0:-1]:
        ends.append(int(start[ends[-1]]))
    return tuple(reversed(ends))
