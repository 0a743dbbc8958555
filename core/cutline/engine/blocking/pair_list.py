"""The pairs of rules whose blocks are small, listed together and each only once.

Scoring a small block is mostly waiting for its records to come from memory. In one list, a record
is fetched once for all its partners, and the left records come in their stored order.
"""

import numpy as np

from cutline.arrays import Ints
from cutline.engine.blocking.blocks import Blocks

SMALL = 2
"""The most pairs for each member, on average, in blocks that count as small."""
ROOM, LEAST_ROOM = 3, 8_000_000
"""The pairs that the list may hold for each record, and in any case."""


def are_small(blocks: Blocks) -> bool:
    return blocks.size <= SMALL * len(blocks.members)


class PairList:
    def __init__(self, records: int) -> None:
        self._room, self._parts = max(ROOM * records, LEAST_ROOM), list[Ints]()

    def __bool__(self) -> bool:
        return bool(self._parts)

    def takes(self, blocks: Blocks) -> bool:
        """Add the pairs of these blocks, if they are small and there is room."""
        if not are_small(blocks) or blocks.size > self._room:
            return False
        sizes = blocks.stops - blocks.starts
        places = np.repeat(blocks.stops - np.cumsum(sizes), sizes)
        places += np.arange(blocks.size)
        keys = np.repeat(np.left_shift(blocks.lefts, 32, dtype=np.int64), sizes)
        keys |= blocks.members.take(places)
        self._parts.append(keys)
        self._room -= blocks.size
        return True

    def emptied(self) -> Blocks:
        """The distinct pairs, as a block for each left record."""
        if not any(map(len, self._parts)):
            return Blocks.none()
        keys = np.concatenate(self._parts)
        self._parts.clear()
        keys.sort()
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        members = keys.astype(np.int32)
        keys >>= 32
        edges = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True]).astype(np.int32)
        return Blocks(members, keys[edges[:-1]].astype(np.int32), edges[:-1], edges[1:])
