"""Counts of the pairs of one class, by level and by each two levels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.jit import kernel
from cutline.records.codes import combine
from cutline.spec.spec import Spec

NEGLIGIBLE = 1e-4


class DistinctGammas:
    """The distinct rows of some pairs' gammas, which are far fewer than the pairs."""

    def __init__(self, gammas: Mapping[str, Ints]) -> None:
        columns = [column.astype(np.int32) + 1 for column in gammas.values()]
        firsts, self._of_pair = np.unique(combine(columns, len(columns[0])), True, True)[1:]
        self.gammas = {name: column[firsts] for name, column in gammas.items()}
        self._size = len(firsts)

    def sums(self, weights: Floats) -> Floats:
        """By pattern, the weights of as many pairs as there are weights."""
        return np.bincount(self._of_pair[: len(weights)], weights, self._size).astype(float)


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
    """The pairs at each two levels of each two comparisons, where neither is missing."""

    def __init__(self, spec: Spec, patterns: DistinctGammas, weights: Floats) -> None:
        self._places = {c.name: (k, len(c.levels)) for k, c in enumerate(spec.comparisons)}
        side = max(len(c.levels) for c in spec.comparisons) + 1
        self._cells = np.zeros((len(self._places), len(self._places), side, side))
        levels = np.stack([patterns.gammas[name] for name in self._places], axis=1, dtype=np.int8)
        _cross(levels, patterns.sums(weights), self._cells)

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
