"""Mid-p gamma limits for a weighted total of rare events (Fay and Feuer; Fay and Kim).

The limits are quantiles of an even mixture of two gamma distributions. One has the total's mean
and variance. The other has those of the total with one more event of the largest weight, which
is what keeps a large stratum with no observed error from passing as free of errors.
"""

import numpy as np

from cutline.arrays import Floats

_HALVINGS = 22
_TINY = 1e-9


def gamma_limit(total: Floats, variance: Floats, heaviest: Floats, quantile: float) -> Floats:
    """A limit for the events among unsampled pairs. A sampled one stands for `heaviest` at most."""
    from scipy.special import gammainc

    mean = np.stack([total, total + heaviest]) + _TINY
    spread = np.stack([variance, variance + heaviest * (heaviest + 1)]) + _TINY
    shape, rate = mean**2 / spread, mean / spread
    low, width = np.zeros_like(total), mean[1] + 7 * np.sqrt(spread[1])
    for _ in range(_HALVINGS):
        width = width / 2
        low = low + width * (gammainc(shape, rate * (low + width)).sum(axis=0) < 2 * quantile)
    return np.where(heaviest > 0, low, total)
