"""Connected records, in plain NumPy so that a key press never waits for a compiler or SciPy."""

import numpy as np

from cutline.arrays import Bools, Ints


def components(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The records that the edges touch, and for each the lowest record connected to it."""
    nodes, ends = np.unique(np.concatenate([left, right]), return_inverse=True)
    first, second = ends[: len(left)], ends[len(left) :]
    root = np.arange(len(nodes))
    while (split := root[first] != root[second]).any():
        a, b = root[first[split]], root[second[split]]
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := root[root], root):
            root = above
    return nodes, nodes[root]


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
