"""Spare copies: the identical rows past the first few of their block.

Pairing each with every other would take the square of their number, and tell nothing new. So they
are not blocked, and each takes over the heaviest pair of its block's first row.
"""

from dataclasses import replace

import numpy as np

from cutline.engine.model.model import Model
from cutline.engine.scoring.pairs import Pairs
from cutline.records.values import Values


def with_spares(values: Values, model: Model, pairs: Pairs) -> Pairs:
    """Sorted pairs, with one for each spare copy that may share its partner."""
    if values.copies is None or not len(values.spare):
        return pairs
    records, (spare, first) = values.records, values.copies.spares
    heaviest = np.full(len(records), -1)
    for side in (pairs.left, pairs.right):
        np.maximum.at(heaviest, side, np.arange(len(pairs)))
    single = model.spec.cardinality.singles(records)[records.source_of(spare)]
    wanted = (heaviest[first] >= 0) & ~single
    spare, first = spare[wanted], first[wanted]
    taken = pairs.take(heaviest[first])
    partner = taken.left + taken.right - first
    taken = replace(taken, left=np.minimum(spare, partner), right=np.maximum(spare, partner))
    return Pairs.join([pairs, taken]).sorted()
