"""Gamma limits for a weighted total of rare events (Fay and Feuer; Fay and Kim).

The lower limit is a quantile of the gamma distribution with the total's mean and variance. The
upper, mid-p limit mixes that evenly with the one for a total with one more event of the largest
weight, which keeps a large stratum with no observed error from passing as free of errors.
"""

import numpy as np

from cutline.arrays import Floats

_HALVINGS = 22
_TINY = 1e-9


def lower_limit(total: Floats, variance: Floats, tail: float) -> Floats:
    from scipy.special import gammaincinv

    mean, spread = total + _TINY, variance + _TINY
    return np.asarray(gammaincinv(mean**2 / spread, tail) * spread / mean)


def upper_limit(total: Floats, variance: Floats, heaviest: Floats, tail: float) -> Floats:
    """`heaviest` is the most unsampled pairs that one sampled pair stands for."""
    from scipy.special import gammaincc

    mean = np.stack([total, total + heaviest]) + _TINY
    spread = np.stack([variance, variance + heaviest * (heaviest + 1)]) + _TINY
    shape, rate = mean**2 / spread, mean / spread
    limit, width = np.zeros_like(total), mean[1] + 7 * np.sqrt(spread[1])
    for _ in range(_HALVINGS):
        width = width / 2
        limit = limit + width * (gammaincc(shape, rate * (limit + width)).sum(axis=0) > 2 * tail)
    return limit
