"""What sets of blocking keys would cost, counted on a sample of records."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.jit import kernel
from cutline.records.key_lists import KeyLists


@dataclass(frozen=True, eq=False)
class SampleBlocks:
    """The blocks of some keys, less those of one record. `members[i]` is in block `blocks[i]`."""

    members: Ints
    blocks: Ints
    """They never fall."""

    @classmethod
    def whole(cls, size: int) -> "SampleBlocks":
        return cls(np.arange(size, dtype=np.int32), np.zeros(size, np.int32))

    def pairs_with(self, by: KeyLists) -> int:
        """The pairs that would be left with one more key. `by` must be `dense`."""
        seen = np.full((len(by.keys), 2), -1, np.int32)
        return _pairs(self.members, self.blocks, by.starts, by.keys, seen)

    def narrowed(self, by: KeyLists) -> "SampleBlocks":
        room = np.diff(by.starts).take(self.members).sum()
        out, seen = np.empty((2, room), np.int32), np.zeros((len(by.keys), 2), np.int32)
        size = _narrow(self.members, self.blocks, by.starts, by.keys, seen, out)
        return SampleBlocks(out[0, :size].copy(), out[1, :size].copy())


def dense(size: int, owners: Ints, keys: Ints) -> KeyLists:
    """Lists by record, from keys in the order of their owners, renumbered from 0."""
    starts = np.searchsorted(owners, np.arange(size + 1)).astype(np.int32)
    return KeyLists(np.arange(size), starts, np.unique_inverse(keys)[1].astype(np.int32))


@kernel
def _pairs(members: Ints, blocks: Ints, starts: Ints, keys: Ints, seen: Ints) -> int:
    """A row of `seen` has the last block to hold a key, and how often it did."""
    pairs = 0
    for i in range(len(members)):
        member = np.uint32(members[i])
        for at in range(np.uint32(starts[member]), np.uint32(starts[member + 1])):
            key = np.uint32(keys[at])
            before = seen[key, 1] * (seen[key, 0] == blocks[i])
            seen[key, 0], seen[key, 1] = blocks[i], before + 1
            pairs += before
    return pairs


@kernel
def _narrow(members: Ints, blocks: Ints, starts: Ints, keys: Ints, seen: Ints, out: Ints) -> int:
    """Sort each block by counting. A row of `seen` has how many of a key are yet to be placed, and
    where its new block ends, which names that block."""
    size = first = 0
    for last in range(len(members)):
        for at in range(starts[members[last]], starts[members[last] + 1]):
            seen[keys[at], 0] += 1
        if last + 1 < len(members) and blocks[last + 1] == blocks[last]:
            continue
        earlier = size
        for member in members[first : last + 1]:
            for at in range(starts[member], starts[member + 1]):
                key = np.uint32(keys[at])
                if seen[key, 1] <= earlier and seen[key, 0] > 1:
                    size += seen[key, 0]
                    seen[key, 1] = size
                if seen[key, 1] > earlier:
                    place = seen[key, 1] - seen[key, 0]
                    out[0, place], out[1, place] = member, seen[key, 1]
                seen[key, 0] -= 1
        first = last + 1
    return size
