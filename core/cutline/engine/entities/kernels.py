"""Kernels that group records to raise Σ (affinity − cohesion) over the pairs inside groups."""

from typing import NamedTuple

import numpy as np

from cutline.arrays import Bools, Floats, Ints
from cutline.jit import helper, kernel


class Graph(NamedTuple):
    """Record r's neighbours are `others[starts[r] : starts[r + 1]]`.

    An affinity of -inf keeps two records apart. `linked` marks the accepted pairs.
    """

    starts: Ints
    others: Ints
    affinity: Floats
    linked: Bools


class Groups(NamedTuple):
    """Each group is a ring of records, named by one of them."""

    label: Ints
    following: Ints
    size: Ints
    sources: Ints
    """A bit for each source in the group that may not be repeated."""
    sides: Ints
    """How many of the group's records count towards an average, on each of two sides."""
    within: Ints
    """For each side, 1 if its records are compared with each other."""

    @classmethod
    def apart(cls, sources: Ints, sides: Ints, within: Ints) -> "Groups":
        numbers, ones = np.arange(len(sources), dtype=np.int32), np.ones(len(sources), np.int32)
        return cls(numbers, numbers.copy(), ones, sources.copy(), sides.copy(), within)


@kernel
def fill_graph(left: Ints, right: Ints, affinity: Floats, linked: Bools, graph: Graph) -> None:
    """`graph.starts` must come in as each record's end, and leaves as its start."""
    for p in range(len(left)):
        for record, other in ((left[p], right[p]), (right[p], left[p])):
            graph.starts[record] -= 1
            at = graph.starts[record]
            graph.others[at], graph.affinity[at], graph.linked[at] = other, affinity[p], linked[p]


@kernel
def count_agreeing(left: Ints, right: Ints, hashes: Ints, least: Ints, agreeing: Ints) -> None:
    """MinHash: for each link, in how many hashes its two neighbourhoods have the same least one.

    `least` must come in as a copy of `hashes`.
    """
    for p in range(len(left)):
        for k in range(hashes.shape[1]):
            least[left[p], k] = min(least[left[p], k], hashes[right[p], k])
            least[right[p], k] = min(least[right[p], k], hashes[left[p], k])
    for p in range(len(left)):
        count = 0
        for k in range(hashes.shape[1]):
            count += least[left[p], k] == least[right[p], k]
        agreeing[p] = count


@helper
def _pairs(ours: Ints, theirs: Ints, within: Ints) -> int:
    """The number of compared pairs between two groups, from their sides."""
    first, second = np.int64(ours[0]), np.int64(ours[1])
    return int(theirs[0] * (first * within[0] + second) + theirs[1] * (first + second * within[1]))


@helper
def _between(graph: Graph, groups: Groups, small: int, large: int) -> float:
    total, record = 0.0, small
    for _ in range(groups.size[small]):
        for at in range(graph.starts[record], graph.starts[record + 1]):
            if groups.label[graph.others[at]] == large:
                total += graph.affinity[at]
        record = groups.following[record]
    return total


@kernel
def merge(
    left: Ints, right: Ints, graph: Graph, groups: Groups, cohesion: float, most: int, refused: Ints
) -> None:
    """Take each link in turn, and merge its groups if their mean affinity reaches `cohesion`.

    A group may not pass `most` records or repeat a source; with `most` 0, it may do both.
    `refused` remembers recent refusals, which would otherwise be worked out once a link.
    """
    for p in range(len(left)):
        small, large = groups.label[left[p]], groups.label[right[p]]
        if small == large:
            continue
        if (groups.size[small], small) > (groups.size[large], large):
            small, large = large, small
        size = groups.size[small] + groups.size[large]
        if most and (size > most or groups.sources[small] & groups.sources[large]):
            continue
        both = np.int64(small) << 32 | large
        slot = (both * 0x2545F4914F6CDD1D >> 32) & (len(refused) - 1)
        if refused[slot, 0] == both and refused[slot, 1] == size:
            continue
        needed = cohesion * _pairs(groups.sides[small], groups.sides[large], groups.within)
        if _between(graph, groups, small, large) < needed:
            refused[slot, 0], refused[slot, 1] = both, size
            continue
        record = small
        for _ in range(groups.size[small]):
            groups.label[record] = large
            record = groups.following[record]
        following = groups.following
        following[small], following[large] = following[large], following[small]
        groups.size[large] = size
        groups.sources[large] |= groups.sources[small]
        for side in range(2):
            groups.sides[large, side] += groups.sides[small, side]


@kernel
def move(
    graph: Graph, groups: Groups, own: Ints, pinned: Bools, cohesion: float, pull: Floats
) -> None:
    """Relabel each record to the linked group that it fits best. `pull` is zeroed scratch.

    `own` has each record's sides. Only the groups' labels and sides are kept up.
    """
    label, sides = groups.label, groups.sides
    for record in range(len(label)):
        first, last = graph.starts[record], graph.starts[record + 1]
        if pinned[record] or last - first < 2:
            continue
        for at in range(first, last):
            pull[label[graph.others[at]]] += graph.affinity[at]
        best = label[record]
        for side in range(2):
            sides[best, side] -= own[record, side]
        gain = pull[best] - cohesion * _pairs(own[record], sides[best], groups.within)
        for at in range(first, last):
            group = label[graph.others[at]]
            offer = pull[group] - cohesion * _pairs(own[record], sides[group], groups.within)
            if graph.linked[at] and offer > gain:
                best, gain = group, offer
        for at in range(first, last):
            pull[label[graph.others[at]]] = 0.0
        label[record] = best
        for side in range(2):
            sides[best, side] += own[record, side]
