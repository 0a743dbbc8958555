"""Agreement patterns: the kept pairs, grouped by their level in every comparison."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Floats, Ints
from cutline.engine.scoring.pairs import Pairs

_LEVELS = 64  # more than any comparison has, counting missing


@dataclass(frozen=True, eq=False)
class Patterns:
    """One entry for each pattern that occurs, the commonest first."""

    gammas: dict[str, Ints]
    pairs: Ints
    weight: Floats
    """The mean weight of the pattern's pairs, which differ by their adjustments."""
    of_row: Ints
    """The pattern of each kept pair."""

    def __len__(self) -> int:
        return len(self.pairs)

    def pattern(self, index: int) -> dict[str, int]:
        return {name: int(column[index]) for name, column in self.gammas.items()}

    def examples(self, index: int, limit: int = 50) -> Ints:
        """Rows of the pattern's pairs, spread evenly from its highest weight to its lowest."""
        rows = np.flatnonzero(self.of_row == index)[::-1]
        return rows.take(np.linspace(0, len(rows) - 1, min(limit, len(rows))).astype(np.intp))


def find_patterns(pairs: Pairs) -> Patterns:
    packed, room = np.zeros(len(pairs), np.int64), 1
    for gamma in pairs.gammas.values():
        if room * _LEVELS >= 2**63:
            packed, room = _numbered(packed), len(pairs)
        packed, room = packed * _LEVELS + gamma + 1, room * _LEVELS
    groups = _numbered(packed)
    counts = np.bincount(groups)
    order = np.argsort(-counts, kind="stable")
    member = np.zeros(len(counts), np.int64)
    member[groups] = np.arange(len(pairs))
    return Patterns(
        gammas={name: gamma[member[order]] for name, gamma in pairs.gammas.items()},
        pairs=counts[order],
        weight=(np.bincount(groups, pairs.weight) / counts)[order],
        of_row=np.argsort(order).astype(np.int32)[groups],
    )


def _numbered(packed: Ints) -> Ints:
    """The same groups, numbered from 0. Hashing is several times faster than sorting."""
    return np.asarray(pc.dictionary_encode(pa.array(packed)).indices, np.int64)
