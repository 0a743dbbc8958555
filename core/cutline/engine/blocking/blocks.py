"""Candidate pairs as ranges, so that they are counted and scored without being listed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.arrays import Ints
from cutline.jit import kernel
from cutline.records.codes import combine
from cutline.records.records import Records
from cutline.records.values import Values, share_codes
from cutline.spec.blocking import BlockingRule


@dataclass(frozen=True, eq=False)
class Blocks:
    """Record `lefts[i]` is paired with `members[starts[i] : stops[i]]`, all later records.

    Neither `starts` nor `stops` ever falls.
    """

    members: Ints
    lefts: Ints
    starts: Ints
    stops: Ints

    @classmethod
    def around(cls, record: int, others: Ints) -> "Blocks":
        """One record against a list of others, earlier or later."""
        return cls(others, *np.array([[record], [0], [len(others)]], np.int32))

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.stops - self.starts, dtype=np.int64)

    @property
    def size(self) -> int:
        return int(self._ends[-1]) if len(self.lefts) else 0

    @property
    def member_stops(self) -> Ints:
        """Where each member's block stops, which names the block."""
        return np.repeat(self.stops, np.diff(self.stops, prepend=0))

    def chunks(self, pairs: int, lefts: int) -> Iterator["Blocks"]:
        """Split into parts of about so many pairs, and at most so many left records."""
        by_pairs = np.searchsorted(self._ends, np.arange(pairs, self.size, pairs))
        edges = np.union1d(by_pairs, np.arange(0, len(self.lefts), lefts)).tolist()
        for lo, hi in zip(edges, [*edges[1:], len(self.lefts)], strict=False):
            first, last = self.starts[lo], self.stops[hi - 1]
            ranges = self.starts[lo:hi] - first, self.stops[lo:hi] - first
            yield Blocks(self.members[first:last], self.lefts[lo:hi], *ranges)

    def pairs(self, positions: Ints) -> tuple[Ints, Ints]:
        """The pairs at these positions, from 0 up to `size`."""
        rows = np.searchsorted(self._ends, positions, side="right")
        return self.lefts[rows], self.members[self.stops[rows] - (self._ends[rows] - positions)]

    def sample(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """All the pairs, or `size` drawn with replacement if there are more."""
        if self.size <= size:
            return self.pairs(np.arange(self.size))
        return self.pairs(np.sort(rng.integers(self.size, size=size)))


def rule_keys(values: Values, rule: BlockingRule) -> tuple[Ints, Ints]:
    """A code for each record as a left and as a right. Equal codes agree on the rule; -1 never."""
    size = len(values.records)
    if not rule.others:
        codes = _packed([values.column(key).codes for key in rule.keys], size)
        return codes, codes
    sides = zip(rule.keys, rule.others, strict=True)
    shared = (share_codes([values.column(key), values.column(other)]) for key, other in sides)
    codes = _packed([np.concatenate([a.codes, b.codes]) for a, b in shared], 2 * size)
    return codes[:size], codes[size:]


def _packed(columns: Sequence[Ints], size: int) -> Ints:
    """As `combine`, but by arithmetic while that leaves room for a record number beside it."""
    spans = [int(column.max(initial=0)) + 1 for column in columns]
    if len(columns) < 2 or math.prod(spans).bit_length() + size.bit_length() > 62:
        return combine(columns, size)
    codes = np.zeros(size, np.int64)
    for column, span in zip(columns, spans, strict=True):
        codes *= span
        codes += column
    codes[np.logical_or.reduce([column < 0 for column in columns])] = -1
    return codes


def find_blocks(records: Records, left: Ints, right: Ints, within_sources: bool) -> Blocks:
    """Pair each record with the later ones whose right code equals its left code."""
    across = not within_sources and len(records.sources) > 1
    shift = len(records).bit_length()
    lefts = _grouped(left, shift)
    rights = lefts if right is left else _grouped(right, shift)
    out = Blocks(np.empty(len(rights), np.int32), *np.empty((3, len(lefts)), np.int32))
    ends = np.array(records.starts if across else [], np.int64)
    members, found = _find_ranges(
        lefts, rights, shift, ends, out.members, out.lefts, out.starts, out.stops
    )
    return Blocks(
        out.members[:members].copy(),
        *(a[:found].copy() for a in (out.lefts, out.starts, out.stops)),
    )


def _grouped(codes: Ints, shift: int) -> Ints:
    """Code and record number in one integer, sorted, for the records that have a code."""
    tags = codes.astype(np.int64)
    tags <<= shift
    tags |= np.arange(len(codes), dtype=np.int32)
    tags.sort()
    return tags[np.searchsorted(tags, 0) :]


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
    return find_blocks(values.records, *rule_keys(values, rule), within_sources)


def cost(values: Values, rule: BlockingRule, within_sources: bool = False) -> int:
    """The exact number of pairs that a rule gives by itself."""
    return rule_blocks(values, rule, within_sources).size


def all_pairs(records: Records, within_sources: bool = False) -> int:
    """The number of pairs that could be matches."""
    inside = 0 if within_sources or len(records.sources) == 1 else 1
    own = sum(source.size * (source.size - 1) for source in records.sources)
    return (len(records) * (len(records) - 1) - inside * own) // 2
