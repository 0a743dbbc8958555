"""Candidate pairs as ranges, so that they are counted and scored without being listed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from cutline.arrays import Ints
from cutline.engine.blocking.keys import Entries, rule_entries
from cutline.jit import kernel
from cutline.records.records import Records
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.threads import slices


@dataclass(frozen=True, eq=False)
class Blocks:
    """Record `lefts[i]` is paired with `members[starts[i] : stops[i]]`, all later records.

    Neither `starts` nor `stops` ever falls.
    """

    members: Ints
    lefts: Ints
    starts: Ints
    stops: Ints
    first: int = 0
    """Of a chunk: where its members start among those of the whole."""

    @classmethod
    def none(cls) -> "Blocks":
        nobody = np.zeros(0, np.int32)
        return cls(nobody, nobody, nobody, nobody)

    @classmethod
    def around(cls, records: Ints, others: Ints) -> "Blocks":
        """Each record against the same list of others, earlier or later."""
        starts = np.zeros(len(records), np.int32)
        return cls(others, records.astype(np.int32), starts, starts + len(others))

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.stops - self.starts, dtype=np.int64)

    @cached_property
    def size(self) -> int:
        return int(self.stops.sum(dtype=np.int64) - self.starts.sum(dtype=np.int64))

    @property
    def member_stops(self) -> Ints:
        """Where each member's block stops, which names the block."""
        return np.repeat(self.stops, np.diff(self.stops, prepend=0))

    def chunks(self, pairs: int, records: int) -> Iterator["Blocks"]:
        """Split into parts of about so many pairs, and at most about so many records a side."""
        pairs = min(pairs, records * self.size // max(len(self.members), 1) + 1)
        for part in slices(len(self.lefts), records):
            ends = np.cumsum(self.stops[part] - self.starts[part], dtype=np.int64)
            cuts = np.searchsorted(ends, np.arange(pairs, ends[-1], pairs))
            for lo, hi in pairwise((np.union1d(cuts, [0, len(ends)]) + part.start).tolist()):
                first, last = self.starts[lo], self.stops[hi - 1]
                starts, stops = self.starts[lo:hi] - first, self.stops[lo:hi] - first
                yield Blocks(self.members[first:last], self.lefts[lo:hi], starts, stops, int(first))

    def pairs(self, positions: Ints) -> tuple[Ints, Ints]:
        """The pairs at these positions, from 0 up to `size`."""
        rows = self.rows(positions)
        return self.lefts[rows], self.members[self.stops[rows] - (self._ends[rows] - positions)]

    def rows(self, positions: Ints) -> Ints:
        """The place in `lefts` of the pair at each position."""
        return np.searchsorted(self._ends, positions, side="right")

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """All the pairs, or `size` drawn with replacement if there are more."""
        if self.size <= size:
            return self.pairs(np.arange(self.size))
        return self.pairs(np.sort(rng.integers(self.size, size=size)))


def find_blocks(records: Records, left: Ints, right: Ints, within_sources: bool) -> Blocks:
    """Pair each record with the later ones whose right code equals its left code."""
    lefts = Entries(left)
    return entry_blocks(records, lefts, lefts if right is left else Entries(right), within_sources)


def entry_blocks(records: Records, left: Entries, right: Entries, within_sources: bool) -> Blocks:
    lefts, rights = _grouped(records, left, right)
    return _blocks(records, lefts, rights, within_sources)


def _grouped(records: Records, *sides: Entries) -> list[Ints]:
    """For each side's entries that have a code: it and the record in one integer, sorted."""
    grouped = dict.fromkeys(sides, np.zeros(0, np.int64))
    for side in grouped:
        tags = np.left_shift(side.codes, len(records).bit_length(), dtype=np.int64)
        for part in slices(len(tags), 1 << 16):
            own = tags[part]
            own |= np.arange(len(own)) + part.start if side.owners is None else side.owners[part]
        tags.sort()
        grouped[side] = tags[np.searchsorted(tags, 0) :]
    return [grouped[side] for side in sides]


def _blocks(records: Records, lefts: Ints, rights: Ints, within_sources: bool) -> Blocks:
    across = not within_sources and len(records.sources) > 1
    ends, shift = np.array(records.starts if across else [], np.int64), len(records).bit_length()
    arrays = [np.empty(len(side), np.int32) for side in (rights, lefts, lefts, lefts)]
    listed, found = _find_ranges(lefts, rights, shift, ends, *arrays)
    for array, size in zip(arrays, (listed, found, found, found), strict=True):
        array.resize(size, refcheck=False)
    return Blocks(arrays[0], arrays[1], arrays[2], arrays[3])


@kernel
def _find_ranges(
    tags: Ints,
    rights: Ints,
    shift: int,
    ends: Ints,
    members: Ints,
    lefts: Ints,
    starts: Ints,
    stops: Ints,
) -> tuple[int, int]:
    """`ends` are where the sources end, if partners must come from a later one."""
    found = listed = start = stop = copied = 0
    mask = (1 << shift) - 1
    for tag in tags:
        while stop < len(rights) and rights[stop] <= tag | mask:
            stop += 1
        record = tag & mask
        earliest = record + 1
        for end in ends[::-1]:
            earliest = end if end > record else earliest
        while start < stop and rights[start] < tag - record + earliest:
            start += 1
        if start < stop:
            # Only records that are somebody's partner become members.
            for at in range(max(start, copied), stop):
                members[listed] = rights[at] & mask
                listed += 1
            copied = stop
            lefts[found], starts[found], stops[found] = record, listed - (stop - start), listed
            found += 1
    return listed, found


def rule_blocks(values: Values, rule: BlockingRule, within_sources: bool = False) -> Blocks:
    # The entries are freed before the blocks are made.
    lefts, rights = _grouped(values.records, *rule_entries(values, rule))
    return _blocks(values.records, lefts, rights, within_sources)


def cost(values: Values, rule: BlockingRule, within_sources: bool = False) -> int:
    """The exact number of pairs that a rule gives by itself, once for each key that they share."""
    return rule_blocks(values, rule, within_sources).size


def all_pairs(records: Records, within_sources: bool = False, spare: Ints | None = None) -> int:
    """The number of pairs that could be matches, leaving out any `spare` records."""
    sizes = np.diff(records.starts)
    if spare is not None:
        sizes -= np.bincount(records.source_of(spare), minlength=len(sizes))
    own = 0 if within_sources or len(sizes) == 1 else sizes @ (sizes - 1)
    return int(sizes.sum() * (sizes.sum() - 1) - own) // 2
