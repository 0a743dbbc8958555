"""Finding kept pairs by their records."""

from functools import cached_property

import numpy as np

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import Pairs, pair_keys


class PairIndex:
    def __init__(self, pairs: Pairs) -> None:
        self._pairs = pairs
        keys = pair_keys(pairs.left, pairs.right)
        self._rows = np.append(np.argsort(keys), -1)
        self._keys = np.append(keys[self._rows[:-1]], np.iinfo(np.int64).max)

    def rows_of(self, left: Ints, right: Ints) -> Ints:
        keys = pair_keys(np.asarray(left), np.asarray(right))
        places = np.searchsorted(self._keys, keys)
        return np.where(self._keys[places] == keys, self._rows[places], -1)

    def rows_with(self, record: int) -> Ints:
        span = np.array([record, record + 1], np.int64) << 32
        as_left = self._rows[slice(*np.searchsorted(self._keys, span))]
        as_right = self._by_right[slice(*np.searchsorted(self._by_right, span))] & 0xFFFFFFFF
        return np.sort(np.append(as_left, as_right))

    @cached_property
    def _by_right(self) -> Ints:
        return np.sort(self._pairs.right.astype(np.int64) << 32 | np.arange(len(self._pairs)))
