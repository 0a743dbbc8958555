"""Seeded samples, which keep a study of ten million pairs as quick as one of a few."""

import numpy as np

from cutline.arrays import Ints


def some_rows(total: int, limit: int, rng: np.random.Generator) -> Ints:
    """Every row, or `limit` distinct ones at random, in rising order."""
    if total <= limit:
        return np.arange(total)
    return np.sort(rng.choice(total, limit, replace=False))
