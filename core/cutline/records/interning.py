"""Interning: a number for each distinct text, and a hash of each.

Arrow's own table waits for memory at every row. This one fetches ahead and reads eight bytes at a
time, which makes it several times as fast where most values differ.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cutline.arrays import Bools, Ints, Words
from cutline.jit import helper, kernel, prefetch
from cutline.records.text import Spelling, fits, flags, flat, spelling

ODD = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 8
_ROW = np.uint64(0xFFFFFFFF)


class Interned(NamedTuple):
    """Row i holds `text[codes[i]]`, or nothing if its code is -1."""

    codes: Ints
    text: pa.Array


def intern_cells(cells: pa.Array | pa.ChunkedArray) -> Interned:
    """Codes for text or whole numbers, in order of first appearance."""
    if pa.types.is_integer(cells.type) or not fits(cells):
        encoded = cells.dictionary_encode()
        encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
        return Interned(np.asarray(encoded.indices.fill_null(-1)), encoded.dictionary)
    cells = flat(cells)
    if len(cells) == 1 and not cells.null_count:  # as in each column of a record that is looked up
        return Interned(np.zeros(1, np.int32), cells)
    codes, fresh = np.empty(len(cells), np.int32), flags(cells.is_valid()).copy()
    slots = np.zeros(len(cells) * 3 // 2 + 1, np.uint64)
    _number(spelling(cells), hash_text(cells), slots, fresh, codes)
    del slots
    return Interned(codes, cells if fresh.all() else cells.filter(pa.array(fresh)))


def hash_text(cells: pa.Array | pa.ChunkedArray) -> Words:
    """64 bits for each cell, and 0 for a missing one. Stored groupings depend on them."""
    cells, hashes = flat(cells), np.empty(len(cells), np.uint64)
    _hash(spelling(cells), hashes)
    if cells.null_count:
        hashes[flags(cells.is_null())] = 0
    return hashes


@helper
def _word(text: Spelling, at: int, end: int) -> np.uint64:
    """Up to eight bytes from `at`, and zeros in place of those from `end` on."""
    start = min(at, len(text.words) - 1)
    word: np.uint64 = text.words[np.uint32(start)] >> np.uint64(8 * (at - start))
    return word << np.uint64(8 * max(8 + at - end, 0))


@kernel
def _hash(text: Spelling, hashes: Words) -> None:
    for row in range(len(hashes)):
        at, end = text.edges[row], text.edges[row + 1]
        state = np.uint64(end - at + 1) * ODD
        while at < end:
            state = (state ^ _word(text, at, end)) * ODD
            state = (state ^ state >> np.uint64(32)) * ODD
            state ^= state >> np.uint64(29)
            at += 8
        hashes[row] = state


@helper
def _same(text: Spelling, row: int, other: int) -> bool:
    at, end = text.edges[row], text.edges[row + 1]
    gap = text.edges[other] - at
    same = text.edges[other + 1] == end + gap
    while same and at < end:
        same = _word(text, at, end) == _word(text, at + gap, end + gap)
        at += 8
    return bool(same)


@helper
def _home(slots: Words, hashed: np.uint64) -> int:
    return int(np.int64((hashed & _ROW) * np.uint64(len(slots)) >> np.uint64(32)))


@helper
def _first(slots: Words, slot: int) -> int:
    return max(int(np.int64(slots[slot] & _ROW)) - 1, 0)


@kernel
def _number(text: Spelling, hashes: Words, slots: Words, fresh: Bools, codes: Ints) -> None:
    """`fresh` marks the rows that have a value, and is left marking the first with each.

    A slot holds the high half of a hash, and its first row counted from 1.
    """
    size, last = 0, len(codes) - 1
    for row in range(len(codes)):
        prefetch(slots, _home(slots, hashes[min(row + 3 * _AHEAD, last)]))
        later = _first(slots, _home(slots, hashes[min(row + 2 * _AHEAD, last)]))
        prefetch(text.edges, later)
        prefetch(codes, later)
        nearer = _first(slots, _home(slots, hashes[min(row + _AHEAD, last)]))
        prefetch(text.words, text.edges[nearer])
        codes[row] = -1
        slot, high = _home(slots, hashes[row]), hashes[row] & ~_ROW
        while fresh[row] and slots[slot]:
            first = _first(slots, slot)
            if slots[slot] & ~_ROW == high and _same(text, row, first):
                codes[row], fresh[row] = codes[first], False
            slot = slot + 1 if slot + 1 < len(slots) else 0
        if fresh[row]:
            slots[slot], codes[row] = high | np.uint64(row + 1), size
            size += 1
