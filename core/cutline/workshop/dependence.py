"""How far two comparisons depend on each other within one class of pairs.

The measure is the mutual information of their levels, over the pairs in which neither is missing,
less the (rows − 1)(columns − 1) / (2·N·ln 2) bits that chance alone gives.
"""

from math import log

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.document import Document
from cutline.workshop.information import entropy, g_squared, mutual_information

FALSE_ALARM = 0.001
"""The chance that independent comparisons raise any flag in one heat map."""
MATERIAL = 0.02
"""The least share of a comparison's entropy that is worth a remedy."""


class Dependence(Document):
    """The dependence between two comparisons in one class of pairs."""

    bits: float
    share: float
    """The bits as a share of the smaller of the two entropies. Non-matches seldom agree, so a
    strong dependence among them is few bits but a large share."""
    p: float
    pairs: float
    flagged: bool


def measure_dependence(first: Ints, second: Ints, weights: Floats, tests: int) -> Dependence:
    """`weights` is each pair's chance of being in the class, and `tests` the heat map's size."""
    from scipy.special import chdtrc

    size = int(max(first.max(initial=0), second.max(initial=0))) + 2
    cells = (first.astype(np.int32) + 1) * size + second + 1
    table = np.bincount(cells, weights, size * size).reshape(size, size)[1:, 1:]
    table = table[table.sum(axis=1) >= 1][:, table.sum(axis=0) >= 1]
    total = float(table.sum())
    if min(table.shape) < 2:
        return Dependence(bits=0, share=0, p=1, pairs=total, flagged=False)
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    bits = max(0.0, mutual_information(table) - freedom / (2 * log(2) * total))
    share = bits / min(entropy(table.sum(axis=0)), entropy(table.sum(axis=1))) if bits else 0.0
    p = float(chdtrc(freedom, g_squared(table)))
    flagged = p < FALSE_ALARM / tests and share >= MATERIAL
    return Dependence(bits=bits, share=share, p=p, pairs=total, flagged=flagged)
