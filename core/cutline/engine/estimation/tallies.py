"""Counts of the pairs of one class, by level and by each two levels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.jit import kernel
from cutline.spec.spec import Spec

NEGLIGIBLE = 1e-4


@dataclass(frozen=True, eq=False)
class ClassCounts:
    """How many pairs a class has, and how many at each gamma of each comparison."""

    pairs: float
    levels: Mapping[str, Floats]

    @classmethod
    def of(cls, spec: Spec, gammas: Mapping[str, Ints], weights: Floats) -> "ClassCounts":
        levels = {
            c.name: np.bincount(gammas[c.name] + 1, weights, len(c.levels) + 1)[1:].astype(float)
            for c in spec.comparisons
        }
        return cls(float(weights.sum()), levels)


class CrossCounts:
    """The pairs at each two levels of each two comparisons, where neither is missing.

    Only as many pairs are counted as there are weights.
    """

    def __init__(self, spec: Spec, gammas: Mapping[str, Ints], weights: Floats) -> None:
        self._places = {c.name: (k, len(c.levels)) for k, c in enumerate(spec.comparisons)}
        side = max(len(c.levels) for c in spec.comparisons) + 1
        self._cells = np.zeros((len(self._places), len(self._places), side, side))
        levels = np.stack([gammas[name][: len(weights)] for name in self._places], axis=1).astype(
            np.int8
        )
        _cross(levels, weights.astype(np.float64), self._cells)

    def between(self, first: str, second: str) -> Floats:
        (a, rows), (b, columns) = self._places[first], self._places[second]
        cells = self._cells[a, b] if a < b else self._cells[b, a].T
        return np.asarray(cells[1 : rows + 1, 1 : columns + 1])


@kernel
def _cross(levels: Ints, weights: Floats, cells: Floats) -> None:
    for p in range(len(weights)):
        if abs(weights[p]) > NEGLIGIBLE:
            for a in range(levels.shape[1]):
                for b in range(a + 1, levels.shape[1]):
                    cells[a, b, levels[p, a] + 1, levels[p, b] + 1] += weights[p]
