"""Scored pairs, held as columns."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from cutline.arrays import Floats, Ints, stable_order


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pairs of record numbers with `left < right`. A run's are in rising order of weight."""

    left: Ints
    right: Ints
    weight: Floats
    gammas: dict[str, Ints] = field(default_factory=dict)
    """Each comparison's level, by name."""
    terms: dict[str, Floats] = field(default_factory=dict)
    """Parts of the weight that depend on other pairs, such as `rivals`."""

    def __len__(self) -> int:
        return len(self.weight)

    def take(self, rows: Ints | slice) -> "Pairs":
        return Pairs(
            self.left[rows],
            self.right[rows],
            self.weight[rows],
            {name: column[rows] for name, column in self.gammas.items()},
            {name: column[rows] for name, column in self.terms.items()},
        )

    @classmethod
    def join(cls, parts: list["Pairs"]) -> "Pairs":
        """One or more sets of pairs of the same model, end to end."""
        return cls(
            np.concatenate([part.left for part in parts]),
            np.concatenate([part.right for part in parts]),
            np.concatenate([part.weight for part in parts]),
            {name: np.concatenate([p.gammas[name] for p in parts]) for name in parts[0].gammas},
            {name: np.concatenate([p.terms[name] for p in parts]) for name in parts[0].terms},
        )

    def sorted(self) -> "Pairs":
        """In rising order of weight. Equal weights keep their order."""
        # A float's bits rise as it does, once the sign is flipped, and all of them if it is set.
        bits = np.add(self.weight, 0.0, dtype=np.float64).view(np.int64)
        bits ^= bits >> 63 | np.iinfo(np.int64).min
        return self.take(stable_order(bits.view(np.uint64)))

    def first_at(self, threshold: float) -> int:
        """The first row of sorted pairs whose weight is at least `threshold`."""
        return int(np.searchsorted(self.weight, threshold))

    def weights_at(self, rows: Ints) -> Floats:
        """NaN for the row -1, which stands for a pair that was not kept."""
        weights = np.full(len(rows), np.nan)
        weights[rows >= 0] = self.weight[rows[rows >= 0]]
        return weights

    def to_table(self) -> pa.Table:
        return pa.table(
            {"left": self.left, "right": self.right, "weight": self.weight}
            | {f"gamma_{name}": column for name, column in self.gammas.items()}
            | {f"term_{name}": column for name, column in self.terms.items()}
        )

    @classmethod
    def from_table(cls, table: pa.Table) -> "Pairs":
        columns = {name: np.asarray(table[name]) for name in table.column_names}

        def named(prefix: str) -> dict[str, np.ndarray]:
            return {n.removeprefix(prefix): c for n, c in columns.items() if n.startswith(prefix)}

        return cls(
            columns["left"], columns["right"], columns["weight"], named("gamma_"), named("term_")
        )


def pair_keys(left: Ints, right: Ints) -> Ints:
    """One integer for each pair, whichever record comes first."""
    return np.asarray(np.minimum(left, right).astype(np.int64) << 32 | np.maximum(left, right))


def sides(keys: Ints) -> tuple[Ints, Ints]:
    """The two records of each of `pair_keys`, the lower first."""
    return keys >> 32, keys & 0xFFFFFFFF


def probability(bits: Floats) -> Floats:
    """The probability that has these log-2 odds."""
    return np.exp2(-np.logaddexp2(0.0, -bits))
