"""Texts as sets of tokens, and how rare each token is.

A token is known by a 64-bit hash, so a table of rarities holds no text and serves any records.
Rarity is counted over distinct values, so that copies of one record do not make its words common.
"""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints, Words
from cutline.jit import helper, kernel
from cutline.records.text import flat, raw_bytes

Unit = Literal["items", "words", "grams", "numerals"]
"""A list's items; words; each three characters of a word with a space at both ends; or the runs
of digits. A word loses its hyphens, slashes, full stops and apostrophes, and ends at other marks.
A numeral keeps one last letter, as in 12b, and a lone letter after # is one too."""
ITEMS, WORDS, GRAMS, NUMERALS = range(4)

_GAP, _DROPPED, _LETTER, _DIGIT = range(4)
_CLASSES = np.array(
    [
        _DIGIT if c in "0123456789" else _LETTER if c.isalpha() or c > "\x7f" else c in "-/.'"
        for c in map(chr, range(256))
    ],
    np.uint8,
)
_JOIN, _HASH_SIGN, _ZERO = b"\x1f#0"


@dataclass(frozen=True, eq=False)
class Tokens:
    """Value v has the tokens `ids[starts[v] : starts[v + 1]]`, each once."""

    starts: Ints
    ids: Ints
    hashes: Ints
    """By id."""
    holders: Ints
    """By id: how many values have the token."""

    def rarities(self) -> pa.Table:
        """The number of values with each token. Those of one value alone are left out."""
        rows = np.flatnonzero(self.holders > 1)
        rows = rows[np.argsort(self.hashes[rows])]
        # Token 0 stands for the whole column.
        size = len(self.starts) - 1
        return pa.table(
            {
                "token": np.append(0, self.hashes[rows]),
                "values": np.append(size, self.holders[rows]),
            }
        )

    def weights(self, rarities: pa.Table) -> Ints:
        """By id: the square of ln((n + 1) / d), for a token that d of the table's n values have.

        They are whole numbers of 2⁻¹⁶, so that their sums are exact.
        """
        # The table is in order of token, so a few values need no pass over it.
        known, counts = np.asarray(rarities["token"]), np.asarray(rarities["values"])
        rows = np.minimum(known[1:].searchsorted(self.hashes) + 1, len(known) - 1)
        holders = np.where(known[rows] == self.hashes, counts[rows], 1)
        rarity = np.log((max(rarities["values"][0].as_py(), 1) + 1) / holders)
        return np.asarray(np.ceil(rarity**2 * (1 << 16)), np.int32)

    def sums(self, weights: Ints) -> Ints:
        """For each value, the sum of its tokens' weights."""
        out = np.zeros(len(self.starts) - 1, np.int64)
        _sum(self.starts, self.ids, weights.astype(np.int64), out)
        return out

    def only(self, wanted: Bools) -> "Tokens":
        """Without the other tokens, and numbered afresh."""
        ids = (np.cumsum(wanted, dtype=np.int32) - 1)[self.ids[wanted[self.ids]]]
        starts = np.append(0, np.cumsum(self.sums(wanted.astype(np.int64))))
        return Tokens(starts, ids, self.hashes[wanted], self.holders[wanted])


def tokenize(text: pa.Array, unit: Unit) -> Tokens:
    """The tokens of values that are all present."""
    text = flat(text)
    data, lengths = np.frombuffer(raw_bytes(text), np.uint8), np.asarray(pc.binary_length(text))
    edges = np.append(0, np.cumsum(lengths, dtype=np.int64))
    # No value has more tokens than bytes, and pages that no token touches cost nothing.
    starts, ids = np.zeros(len(edges), np.int64), np.empty(len(data), np.int32)
    found = np.empty(int(lengths.max(initial=0)) + 1, np.int64)
    known, done, code = np.zeros((0, 3), np.int64), 0, get_args(Unit).index(unit)
    while done < len(text):
        size, room = len(known), 1 << (4 * len(known) + len(found) + 8_000).bit_length()
        known = np.concatenate([known, np.zeros((room - size, 3), np.int64)])
        slots = np.full(2 * room, -1, np.int32)
        done, size = _number(data, edges, code, done, found, slots, known, size, starts, ids)
        known = known[:size]
    return Tokens(starts, ids[: starts[-1]], known[:, 0].copy(), known[:, 1].copy())


@kernel
def _sum(starts: Ints, ids: Ints, weights: Ints, out: Ints) -> None:
    for value in range(len(out)):
        for token in ids[starts[value] : starts[value + 1]]:
            out[value] += weights[token]


@kernel
def _number(
    data: Words,
    edges: Ints,
    unit: int,
    first: int,
    found: Ints,
    slots: Ints,
    known: Ints,
    size: int,
    starts: Ints,
    ids: Ints,
) -> tuple[int, int]:
    """Number tokens from value `first` until `known` is full. Gives the next value and the size.

    A row of `known` is a token's hash, its holders, and the last of them counted from 1.
    """
    for token in range(size):
        slots[_slot(slots, known, known[token, 0])] = token
    for value in range(first, len(edges) - 1):
        text, used = data[edges[value] : edges[value + 1]], starts[value]
        count = _numerals(text, found) if unit == NUMERALS else _words(text, unit, found)
        if size + count > len(known):
            return value, size
        for hashed in found[:count]:
            slot = _slot(slots, known, hashed)
            # A numeral counts each time, so that 2 High St #2 is not part of 2 High St #7.
            while unit == NUMERALS and slots[slot] >= 0 and known[slots[slot], 2] == value + 1:
                hashed = _mix(hashed, _JOIN)
                slot = _slot(slots, known, hashed)
            if slots[slot] < 0:
                slots[slot], known[size, 0] = size, hashed
                size += 1
            token = slots[slot]
            if known[token, 2] != value + 1:
                known[token, 1] += 1
                known[token, 2], ids[used] = value + 1, token
                used += 1
        starts[value + 1] = used
    return len(edges) - 1, size


@helper
def _slot(slots: Ints, known: Ints, hashed: int) -> int:
    slot = (hashed * 0x2545F4914F6CDD1D >> 32) & (len(slots) - 1)
    while slots[slot] >= 0 and known[slots[slot], 0] != hashed:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@helper
def _mix(hashed: int, byte: int) -> int:
    hashed = (hashed ^ (byte + 1)) * 0x5851F42D4C957F2D
    return hashed ^ (hashed >> 29 & 0x7FFFFFFFF)


@helper
def _words(text: Words, unit: int, found: Ints) -> int:
    """Fill `found` with the hashes of the items, words or grams, and count them."""
    # For grams, `recent` has the word's last three characters, of 21 bits each.
    count = length = hashed = recent = 0
    for at in range(len(text) + 1):
        byte = int(text[at] if at < len(text) else _JOIN)
        kind = (_GAP if byte == _JOIN else _LETTER) if unit == ITEMS else _CLASSES[byte]
        if kind == _DROPPED:
            continue
        if unit != GRAMS:
            hashed = _mix(hashed, byte) if kind != _GAP else hashed
        elif byte >> 6 == 2:  # a later byte of one character
            character = recent & 0x1FFFFF
            recent += ((character << 6 | byte & 63) & 0x1FFFFF) - character
            continue
        elif length > 1:
            found[count] = recent
            count += 1
        # A first byte keeps a bit more than its code point's, which tells the widths apart.
        recent = (recent & (1 << 42) - 1) << 21 | (byte & 127 if kind != _GAP else 0)
        if kind != _GAP:
            length += 1
        else:
            if length:
                found[count] = recent if unit == GRAMS else hashed
                count += 1
            length = hashed = recent = 0
    return count


@helper
def _numerals(text: Words, found: Ints) -> int:
    count = at = 0
    while at < len(text):
        start, hashed = at, 1
        while at < len(text) and _CLASSES[text[at]] == _DIGIT:
            hashed = _mix(hashed, text[at]) if hashed != 1 or text[at] != _ZERO else 1
            at += 1
        lone = at < len(text) and _CLASSES[text[at]] == _LETTER
        lone = lone and (at + 1 == len(text) or _CLASSES[text[at + 1]] < _LETTER)
        if at > start or (lone and at > 0 and text[at - 1] == _HASH_SIGN):
            found[count] = _mix(hashed, text[at]) if lone else hashed
            count += 1
        at += 1
    return count
