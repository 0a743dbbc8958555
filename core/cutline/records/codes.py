"""Records that agree on several coded columns at once."""

from collections.abc import Sequence

import numpy as np

from cutline.arrays import Ints, Words
from cutline.jit import helper, kernel, prefetch
from cutline.threads import slices

MEMORY_BEFORE_SPEED_ABOVE = 5_000_000
"""Past so many records, saving memory is worth some time, even that of compiling kernels again."""


def combine(columns: Sequence[Ints], size: int) -> Ints:
    """One code for each distinct row of codes, and -1 for a row in which any is missing."""
    codes = columns[0] if columns else np.zeros(size, np.int32)
    for column in columns[1:]:
        slots = np.full(1 << (2 * size).bit_length(), -1, np.int32)
        first, second = (np.require(each, None, ["C", "W"]) for each in (codes, column))
        codes = np.empty(size, np.int32)
        _first_equal(first, second, slots, codes)
    return codes


def translate(codes: Ints, new: Ints) -> Ints:
    """The `new` code in place of each, and -1 still."""
    table, out = np.append(new, -1).astype(np.int32), np.empty(len(codes), np.int32)
    # NumPy would widen all the codes at once.
    for part in slices(len(codes), 1 << 16):
        table.take(codes[part], out=out[part], mode="wrap")
    return out


def side_by_side(columns: Sequence[Ints]) -> Words:
    """A row for each record, so that a kernel fetches its codes together. Each is raised by one,
    which makes a missing value 0."""
    size = len(columns[0]) if columns else 0
    narrow = size > MEMORY_BEFORE_SPEED_ABOVE and max(column.max() for column in columns) < 0xFFFF
    rows = np.empty((size, len(columns)), np.uint16 if narrow else np.uint32)
    for part in slices(len(rows), 1 << 13):
        for place, column in enumerate(columns):
            rows[part, place] = column[part] + 1
    return rows


def count_codes(codes: Ints, size: int) -> Ints:
    """How often each code below `size` occurs."""
    counts = np.zeros(size + 1, np.int64)
    for part in slices(len(codes), 1 << 16):
        np.add.at(counts, codes[part], 1)
    return counts[:-1]


def equal_pairs(codes: Ints) -> int:
    """The number of pairs of rows with the same code, other than -1."""
    counts = np.bincount(codes + 1)[1:]
    return int(counts @ (counts - 1)) // 2


@helper
def _hash(a: int, b: int) -> int:
    return int((np.int64(a) << 32 | b) * 0x2545F4914F6CDD1D >> 32)


@kernel
def _first_equal(a: Ints, b: Ints, slots: Ints, out: Ints) -> None:
    """Give each row the number of the first row with the same two codes."""
    mask = len(slots) - 1
    for i in range(len(a)):
        later = min(i + 16, len(a) - 1)
        prefetch(slots, _hash(a[later], b[later]) & mask)
        if a[i] < 0 or b[i] < 0:
            out[i] = -1
            continue
        slot = _hash(a[i], b[i]) & mask
        while slots[slot] >= 0 and (a[slots[slot]] != a[i] or b[slots[slot]] != b[i]):
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot] = i
        out[i] = slots[slot]
