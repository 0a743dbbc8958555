"""Measures of information, in bits, and the likelihood-ratio test of a table of counts.

entropy             H = −Σ p·log2(p)
expected evidence   Σ m·log2(m/u): the mean weight that a comparison gives a match
G²                  2 Σ O·ln(O/E), where E is the count that independence would give
mutual information  G² / (2·N·ln 2), for a table of N pairs
"""

from math import erfc, log, sqrt

import numpy as np

from cutline.arrays import Floats, Ints


def evidence_terms(m: Floats, u: Floats) -> Floats:
    """m·log2(m/u) for each level, and 0 where m is 0."""
    seen = m > 0
    return m * np.log2(np.where(seen, m, 1.0) / np.where(seen, u, 1.0))


def expected_evidence(m: Floats, u: Floats) -> float:
    return float(evidence_terms(m, u).sum())


def entropy(counts: Ints | Floats) -> float:
    shares = counts[counts > 0] / counts.sum()
    return abs(float((shares * np.log2(shares)).sum()))


def g_squared(table: Floats) -> float:
    total = table.sum()
    if total <= 0:
        return 0.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / total
    return max(0.0, 2 * log(2) * expected_evidence(table, expected))


def p_value(g2: float) -> float:
    """The chance of so large a G² in a 2×2 table whose rows and columns are independent."""
    return erfc(sqrt(g2 / 2))


def mutual_information(table: Floats) -> float:
    total = float(table.sum())
    return g_squared(table) / (2 * log(2) * total) if total > 0 else 0.0
