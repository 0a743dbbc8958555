"""Bridges: the links without which an entity would fall in two (Tarjan, 1974)."""

import numpy as np

from cutline.arrays import Ints
from cutline.jit import kernel


def cut_off(left: Ints, right: Ints, size: int) -> Ints:
    """For each link among `size` records, how many hang by it alone: the smaller side, or 0."""
    ends = np.concatenate([left, right]).astype(np.int64)
    starts = np.append(0, np.cumsum(np.bincount(ends, minlength=size)))
    out, space = np.zeros(len(left), np.int64), np.zeros((5, size), np.int64)
    _search(ends, np.argsort(ends), starts, starts.copy(), space, out)
    return out


@kernel
def _search(ends: Ints, halves: Ints, starts: Ints, untried: Ints, space: Ints, out: Ints) -> None:
    """Depth first. Link k has the halves k and k + len(out), and `halves` lists each record's."""
    reached, lowest, below, came_by, visits = space[0], space[1], space[2], space[3], space[4]
    links, clock = len(out), 0
    for root in range(len(reached)):
        if reached[root]:
            continue
        first, node = clock, root
        visits[clock], came_by[root] = root, -1
        clock += 1
        reached[root] = lowest[root] = clock
        while node != root or untried[root] < starts[root + 1]:
            if untried[node] == starts[node + 1]:
                below[node], parent = clock - reached[node] + 1, ends[came_by[node]]
                lowest[parent], node = min(lowest[parent], lowest[node]), parent
                continue
            half = halves[untried[node]]
            untried[node] += 1
            back = (half + links) % (2 * links)
            other = ends[back]
            if not reached[other]:
                visits[clock], came_by[other] = other, half
                clock += 1
                reached[other] = lowest[other] = clock
                node = other
            elif back != came_by[node]:
                lowest[node] = min(lowest[node], reached[other])
        for node in visits[first + 1 : clock]:
            if lowest[node] == reached[node]:
                out[came_by[node] % links] = min(below[node], clock - first - below[node])
