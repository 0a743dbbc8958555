"""Names for the NumPy arrays that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Words = NDArray[np.unsignedinteger[Any]]


def best_in_group(groups: Ints, *ranks: Ints | Floats | Bools) -> Bools:
    """Marks one row of each group: the least by each of `ranks` in turn, and then the first."""
    best: Bools = np.bincount(groups)[groups] == 1
    rivals = np.flatnonzero(~best)
    order = rivals[np.lexsort([key[rivals] for key in (*reversed(ranks), groups)])]
    best[order[np.unique(groups[order], return_index=True)[1]]] = True
    return best


def return_memory() -> None:
    """Give back to the system what has been freed, which the allocator would hold for reuse."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
