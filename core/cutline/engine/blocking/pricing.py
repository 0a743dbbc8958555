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
        places, keys = by.of(self.members)
        shift = len(by.codes).bit_length()
        tags = (self.blocks[places].astype(np.int64) * len(by.keys) + keys) << shift
        tags = np.sort(tags | self.members[places])
        opens = np.diff(tags >> shift, prepend=-1) > 0
        shared = ~(opens & np.append(opens[1:], True))
        members = tags[shared] & (1 << shift) - 1
        return SampleBlocks(members.astype(np.int32), np.cumsum(opens[shared], dtype=np.int32))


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
