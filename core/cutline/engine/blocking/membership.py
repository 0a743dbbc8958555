"""Which blocks each record is in, so that a pair that several blocks hold is scored only once."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.blocking.blocks import Blocks
from cutline.errors import InputError
from cutline.jit import helper, kernel

FLAGS = 1 << 13
"""Blocks are flagged by their last bits, in a table that stays in the cache."""


class Membership(NamedTuple):
    """A block is named by where its members stop.

    Under a rule r that has `entered`, i is paired with a later j when `left_keys[r, i] ==
    right_keys[r, j] > 0`. The blocks of rules of several keys a record are numbered on from
    `offsets[r]`, and each record has a rising list of them as a left and another as a right.
    """

    left_keys: Ints
    right_keys: Ints
    entered: Bools
    offsets: Ints
    spans: Ints
    """`spans[record : record + 2, side]` is where the record's list lies in `listed`."""
    listed: Ints

    @classmethod
    def of(
        cls, records: int, rules: int, several: Mapping[int, Blocks], crossed: bool
    ) -> "Membership":
        """From the blocks of the rules of several keys a record. The others are yet to `enter`."""
        # The rows of rules that never enter are never touched, and so take no memory.
        right_keys = np.zeros((rules, records), np.int32)
        left_keys = np.zeros(right_keys.shape, np.int32) if crossed else right_keys
        sizes = (len(several[r].members) if r in several else 0 for r in range(rules + 1))
        offsets = np.cumsum([0, *sizes], dtype=np.int64)
        if offsets[-1] >= 1 << 30:
            raise InputError("The blocking rules give too many keys. Block on fewer words.")
        lefts, rights = [], []
        for r, each in several.items():
            lefts.append(each.lefts.astype(np.int64) << 32 | each.stops + offsets[r])
            rights.append(each.members.astype(np.int64) << 32 | each.member_stops + offsets[r])
        spans = np.zeros((records + 1 if lefts else 0, 2), np.int64)
        listed = np.zeros(0, np.int32)
        for side, parts in enumerate((lefts, rights) if lefts else ()):
            tags = np.concatenate(parts)
            tags.sort()
            spans[1:, side] = np.cumsum(np.bincount(tags >> 32, minlength=records))
            spans[:, side] += len(listed)
            listed = np.append(listed, tags.astype(np.int32))
        return cls(left_keys, right_keys, np.zeros(rules, bool), offsets, spans, listed)

    @classmethod
    def none(cls) -> "Membership":
        """For pairs that no rule gave."""
        keys, spans = np.zeros((0, 0), np.int32), np.zeros((0, 2), np.int64)
        offsets, listed = np.zeros(2, np.int64), np.zeros(0, np.int32)
        return cls(keys, keys, np.zeros(0, bool), offsets, spans, listed)

    def enter(self, rule: int, blocks: Blocks) -> Blocks:
        """Note the blocks of a rule of one key a record."""
        self.left_keys[rule, blocks.lefts] = blocks.stops
        self.right_keys[rule, blocks.members] = blocks.member_stops
        self.entered[rule] = True
        return blocks

    def are_first(self, rule: int, left: Ints, right: Ints, stops: Ints) -> Bools:
        """For pairs from the blocks of a rule that end at `stops`: no earlier block has them."""
        earlier = np.flatnonzero(self.entered[:rule])[:, None]
        keys = self.left_keys[earlier, left]
        first = ~((keys == self.right_keys[earlier, right]) & (keys > 0)).any(axis=0)
        _unmark_met(self, rule, left, right, stops, np.ones(FLAGS, bool), first)
        return np.asarray(first)


@helper
def earlier_blocks(membership: Membership, rule: int, stop: int, left: int) -> tuple[int, int]:
    """The span of a left record's listed blocks that come before the one that ends at `stop`."""
    limit = min(membership.offsets[rule] + stop - 1, membership.offsets[rule + 1])
    if limit == 0:
        return 0, 0
    start, end = membership.spans[left, 0], membership.spans[left + 1, 0]
    while end > start and membership.listed[end - 1] > limit:
        end -= 1
    return start, end


@helper
def flag(membership: Membership, blocks: tuple[int, int], flags: Bools, on: bool) -> None:
    for i in range(blocks[0], blocks[1]):
        flags[membership.listed[i] & (FLAGS - 1)] = on


@helper
def is_in_any(membership: Membership, blocks: tuple[int, int], flags: Bools, right: int) -> bool:
    """Whether a right record is in one of some blocks, whose flags must be set."""
    last = membership.listed[blocks[1] - 1]
    for j in range(
        np.uint64(membership.spans[right, 1]), np.uint64(membership.spans[right + 1, 1])
    ):
        block = membership.listed[j]
        if block > last:
            break
        if flags[np.uint32(block & (FLAGS - 1))]:
            for i in range(blocks[0], blocks[1]):
                if membership.listed[i] == block:
                    return True
    return False


@kernel
def _unmark_met(
    membership: Membership,
    rule: int,
    left: Ints,
    right: Ints,
    stops: Ints,
    flags: Bools,
    first: Bools,
) -> None:
    for p in range(len(left)):
        blocks = earlier_blocks(membership, rule, stops[p], left[p])
        if blocks[0] < blocks[1] and is_in_any(membership, blocks, flags, right[p]):
            first[p] = False
