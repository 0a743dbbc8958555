"""String metrics on runs of symbols. Each takes time linear in the length for a fixed limit.

A string is `symbols[start : start + length]`. Scratch space comes from `Scratch`.
"""

from typing import NamedTuple

import numpy as np

from cutline.arrays import Ints, Words
from cutline.jit import helper

ALPHABET = 1 << 16
_FAR = -(1 << 30)


class Scratch(NamedTuple):
    """One thread's working space. Kernels leave `heads` and `marks` all zero."""

    heads: Ints
    links: Ints
    rows: Ints
    marks: Ints

    @classmethod
    def of(cls, longest: int, edits: int, tokens: int) -> "Scratch":
        return cls(
            np.zeros(ALPHABET, np.int32),
            np.empty(2 * longest + 2, np.int32),
            np.empty((edits + 1) * (2 * edits + 5), np.int32),
            np.zeros(tokens, np.int32),
        )


@helper
def jaro(symbols: Words, a: int, la: int, b: int, lb: int, heads: Ints, links: Ints) -> float:
    """(m/|a| + m/|b| + (m − t)/m) / 3, for m matched symbols of which 2t are out of order."""
    if la == 0 or lb == 0:
        return 1.0 if la == lb else 0.0
    window = max(max(la, lb) // 2 - 1, 0)
    # Chain b's positions by symbol, counting from 1, so that the next free match is one look-up.
    for j in range(lb, 0, -1):
        symbol = symbols[b + j - 1]
        links[j] = heads[symbol]
        heads[symbol] = j
    m = 0
    for i in range(1, la + 1):
        symbol = symbols[a + i - 1]
        j = heads[symbol]
        while 0 < j < i - window:
            j = links[j]
        if 0 < j <= i + window:
            heads[symbol] = links[j]
            links[j] = -1
            m += 1
            links[lb + m] = symbol
        else:
            heads[symbol] = j
    seen = crossed = 0
    for j in range(1, lb + 1):
        symbol = symbols[b + j - 1]
        heads[symbol] = 0
        matched = links[j] < 0
        seen += matched
        crossed += matched & (links[lb + seen] != symbol)
    return (m / la + m / lb + (m - crossed // 2) / m) / 3.0 if m else 0.0


@helper
def winkler(similarity: float, symbols: Words, a: int, la: int, b: int, lb: int) -> float:
    """Raise a Jaro similarity above 0.7 by a tenth of its shortfall for each of 4 first symbols."""
    if similarity <= 0.7:
        return similarity
    return similarity + common_start(symbols, a, min(la, 4), b, lb) * 0.1 * (1.0 - similarity)


@helper
def common_start(symbols: Words, a: int, la: int, b: int, lb: int) -> int:
    length = 0
    while length < min(la, lb) and symbols[a + length] == symbols[b + length]:
        length += 1
    return length


@helper
def edits(
    symbols: Words, a: int, la: int, b: int, lb: int, limit: int, swaps: bool, rows: Ints
) -> int:
    """Levenshtein distance, or unrestricted Damerau with `swaps`; `limit + 1` if it is more.

    Ukkonen's method: `rows[e, d]` is how far into a, on diagonal d, e edits can reach.
    """
    goal = lb - la
    if abs(goal) > limit:
        return limit + 1
    width = 2 * limit + 5
    for e in range(limit + 1):
        here = e * width + limit + 2
        for d in range(-e, e + 1):
            i = 0
            if e:
                above = here - width + d
                i = max(max(rows[above], rows[above + 1]) + 1, rows[above - 1])
                if swaps:
                    i = max(i, _after_swap(symbols, a, la, b, lb, e, d, above, width, rows))
            end = min(la, lb - d)
            i = min(i, end)
            if i < max(0, -d):
                i = _FAR
            else:
                while i < end and symbols[a + i] == symbols[b + i + d]:
                    i += 1
            if d == goal and i == la:
                return e
            rows[here + d] = i
        rows[here - e - 1] = rows[here - e - 2] = rows[here + e + 1] = rows[here + e + 2] = _FAR
    return limit + 1


@helper
def _after_swap(
    s: Words, a: int, la: int, b: int, lb: int, e: int, d: int, above: int, width: int, rows: Ints
) -> int:
    """The furthest row reached by a swap with `gap` insertions or deletions inside it."""
    best = _FAR
    for gap in range(e):
        for side in range(2 if gap else 1):
            inserted, deleted = (0, gap) if side else (gap, 0)
            origin = d - inserted + deleted
            if abs(origin) > e - 1 - gap:
                continue
            i = rows[above - gap * width - d + origin]
            last_a, last_b = i + 1 + deleted, i + origin + 1 + inserted
            inside = i >= 0 and last_a < la and last_b < lb
            if inside and s[a + i] == s[b + last_b] and s[a + last_a] == s[b + i + origin]:
                best = max(best, last_a + 1)
    return best


@helper
def shared(items: Ints, a: int, la: int, b: int, lb: int) -> int:
    """How many items two sorted sets have in common."""
    count, end_a, end_b = 0, a + la, b + lb
    while a < end_a and b < end_b:
        x, y = items[a], items[b]
        count += x == y
        a += x <= y
        b += y <= x
    return count
