"""Names for the NumPy arrays that pass between modules, and what NumPy lacks for them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Words = NDArray[np.unsignedinteger[Any]]
RETURN_MEMORY_ABOVE = 2_000_000
"""A job of fewer records would only spend time in getting it again."""


def marked(size: int, *numbers: Ints) -> Bools:
    """A mask of `size` that is true at these numbers."""
    mask = np.zeros(size, bool)
    for some in numbers:
        mask[some] = True
    return mask


def places(keys: Ints, among: Ints) -> Ints:
    """Where each key is in the sorted array `among`, or -1."""
    if not len(among):
        return np.full(len(keys), -1)
    found = np.minimum(np.searchsorted(among, keys), len(among) - 1)
    return np.where(among[found] == keys, found, -1)


def firsts(keys: Ints) -> Ints:
    """The row at which each key first comes, in rising order."""
    return np.sort(np.unique(keys, return_index=True)[1])


def copies(keys: Ints) -> Ints:
    """How many rows have each row's key."""
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[inverse]


def components(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The records that the edges touch, and for each the lowest record connected to it.

    In plain NumPy, so that a key press never waits for a compiler or SciPy.
    """
    nodes, ends = np.unique(np.concatenate([left, right]), return_inverse=True)
    first, second = ends[: len(left)], ends[len(left) :]
    root = np.arange(len(nodes))
    while (split := root[first] != root[second]).any():
        a, b = root[first[split]], root[second[split]]
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := root[root], root):
            root = above
    return nodes, nodes[root]


def lowest_connected(size: int, left: Ints, right: Ints) -> Ints:
    """For each of `size` records, the lowest that the edges connect it to."""
    labels, (members, lowest) = np.arange(size, dtype=np.int32), components(left, right)
    labels[members] = lowest
    return labels


def best_in_group(groups: Ints, *ranks: Ints | Floats | Bools) -> Bools:
    """Marks one row of each group: the least by each of `ranks` in turn, and then the first."""
    best: Bools = np.bincount(groups)[groups] == 1
    rivals = np.flatnonzero(~best)
    order = rivals[np.lexsort([key[rivals] for key in (*reversed(ranks), groups)])]
    best[order[np.unique(groups[order], return_index=True)[1]]] = True
    return best


def stable_order(words: Words) -> Ints:
    """As a stable `argsort`, by a plain sort of each word with its place in its lowest bits."""
    low = np.uint64((1 << len(words).bit_length()) - 1)
    tags = words & ~low
    tags |= np.arange(len(tags), dtype=np.uint32)
    tags.sort()
    order = tags.astype(np.uint32).view(np.int32)
    order &= int(low)
    tags |= low
    tied = np.zeros(len(tags), bool)
    tied[1:] = tags[1:] == tags[:-1]
    tied[:-1] |= tied[1:]
    order[tied] = order[tied][np.argsort(words[order[tied]], kind="stable")]
    return order


def return_memory(records: int) -> None:
    """Give back to the system what has been freed, which the allocator would hold for reuse."""
    if records > RETURN_MEMORY_ABOVE:
        import pyarrow as pa

        pa.default_memory_pool().release_unused()
