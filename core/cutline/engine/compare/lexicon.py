"""Distinct values packed for the kernels: symbols, item sets, numbers and signatures.

A signature has a bit for each (symbol, occurrence) of a value. A bit that only one of two values
has proves a symbol that the other lacks, so two bit counts bound every string metric.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Floats, Ints, Words
from cutline.engine.compare.strings import ALPHABET
from cutline.errors import InputError
from cutline.jit import helper, kernel
from cutline.records.columns import Column
from cutline.records.text import flat, raw_bytes
from cutline.records.tokens import Tokens, Unit
from cutline.spec.levels import TOKEN_READS
from cutline.threads import in_order, slices

MAX_LENGTH = (1 << 22) - 1
START_BIT = 28
MANY_SYMBOLS = 1 << 27
"""Past so many, a byte for each saves enough memory to be worth compiling the kernels again."""
_FEATURES = 2048
_ASCII = 128


class Lexicon(NamedTuple):
    """`cells[value]` is a signature and a place, or the bits of one or two floats.

    A place packs where the value starts in `symbols` or `items`, a hash of its first symbol,
    and its length. Cell 0 stands for a missing value. A set of tokens has its whole weight in
    place of a signature, and lists in `items` only the tokens that another value has too.
    """

    cells: Ints
    numbers: Floats
    symbols: Words
    items: Ints
    weights: Ints
    """By token."""


class Vocabulary(NamedTuple):
    """A column, and whether it is read as text, items, tokens, a number, a point or a code."""

    column: Column
    reads: str
    tokens: Callable[[Column, Unit], tuple[Tokens, Ints]]


@helper
def start_of(place: int) -> int:
    return place >> START_BIT


@helper
def initial_of(place: int) -> int:
    return (place >> 22) & 63


@helper
def length_of(place: int) -> int:
    return place & MAX_LENGTH


@helper
def mark(lexicon: Lexicon, cell: int, marks: Ints, on: bool) -> None:
    """Put the weight of each of a value's tokens in its place in `marks`, or take it out again."""
    tokens = lexicon.items[start_of(lexicon.cells[cell, 1]) :]
    for i in range(length_of(lexicon.cells[cell, 1])):
        token = np.uint32(tokens[i])
        marks[token] = lexicon.weights[token] if on else 0


@helper
def marked(lexicon: Lexicon, cell: int, marks: Ints) -> int:
    """The weight that a value's tokens share with the marked ones."""
    tokens, total = lexicon.items[start_of(lexicon.cells[cell, 1]) :], 0
    for i in range(length_of(lexicon.cells[cell, 1])):
        total += marks[np.uint32(tokens[i])]
    return total


class Shelf(NamedTuple):
    """Where one vocabulary lies in a lexicon."""

    first: int
    longest: int


def build_lexicon(
    vocabularies: list[Vocabulary], threads: int | None = None
) -> tuple[Lexicon, list[Shelf]]:
    """Pack each column's values. One that is read as a `code` needs nothing."""
    sizes = [0 if reads == "code" else len(column.text) for column, reads, _ in vocabularies]
    firsts = np.cumsum([1, *sizes]).tolist()
    cells = np.zeros((firsts[-1], 2), np.int64)
    numbers = cells.view(np.float64)
    lengths = [
        np.asarray(pc.utf8_length(column.text)) if reads == "text" else np.zeros(0, np.int32)
        for column, reads, _ in vocabularies
    ]
    starts = np.cumsum([0, *(int(length.sum()) for length in lengths)]).tolist()
    spelled = (column.text for column, reads, _ in vocabularies if reads == "text")
    narrow = starts[-1] > MANY_SYMBOLS and all(map(_has_few_characters, spelled))
    symbols = np.empty(starts[-1], np.uint8 if narrow else np.uint16)
    items = [np.zeros(0, np.int32)]
    weights = [np.zeros(0, np.int32)]
    tokenized = in_order(_weigh, (v for v in vocabularies if v.reads in TOKEN_READS), threads)
    for index, (column, reads, _) in enumerate(vocabularies):
        mine = slice(firsts[index], firsts[index + 1])
        if reads == "items":
            found, lengths[index] = _pack_items(column.items, cells[mine], sum(map(len, items)))
            items.append(found)
        elif reads in TOKEN_READS:
            tokens, weight, cells[mine, 0] = next(tokenized)
            cells[mine, 1] = (sum(map(len, items)) + tokens.starts[:-1]) << START_BIT
            cells[mine, 1] |= np.diff(tokens.starts)
            items.append(np.add(tokens.ids, sum(map(len, weights)), out=tokens.ids))
            weights.append(weight)
        elif reads in ("number", "point"):
            assert column.numbers is not None
            numbers[mine] = column.numbers if reads == "point" else column.numbers[:, None]

    def pack(index: int) -> None:
        mine = cells[firsts[index] : firsts[index + 1]]
        _pack_text(vocabularies[index][0].text, lengths[index], mine, symbols, starts[index])

    longest = [int(length.max(initial=0)) for length in lengths]
    if max(longest, default=0) > MAX_LENGTH:
        raise InputError(f"A value is over {MAX_LENGTH:,} characters long; leave its column out.")
    texts = [index for index, each in enumerate(vocabularies) if each.reads == "text"]
    list(in_order(pack, sorted(texts, key=lambda index: -sizes[index]), threads))
    shelves = [Shelf(*pair) for pair in zip(firsts, longest, strict=False)]
    return Lexicon(cells, numbers, symbols, *map(np.concatenate, (items, weights))), shelves


def _weigh(vocabulary: Vocabulary) -> tuple[Tokens, Ints, Ints]:
    """The tokens that values share, the weight of each, and the whole weight of each value."""
    tokens, weights = vocabulary.tokens(vocabulary.column, cast(Unit, vocabulary.reads))
    shared = tokens.holders > 1
    return tokens.only(shared), weights[shared], tokens.sums(weights)


def _has_few_characters(text: pa.Array) -> bool:
    others = text.filter(pc.invert(pc.string_is_ascii(text)))
    return sum(not each.isascii() for each in set(raw_bytes(flat(others)).decode())) < _ASCII


def _pack_text(text: pa.Array, lengths: Ints, cells: Ints, symbols: Words, start: int) -> None:
    alphabet: dict[int, int] = {}
    seen = np.zeros(ALPHABET, np.int32)
    bits = np.zeros(_FEATURES, np.int64)
    for part in slices(len(text), 1 << 14):
        spelt = _spell(raw_bytes(flat(text[part])), alphabet)
        symbols[start : start + len(spelt)] = spelt
        sizes, uses = lengths[part].astype(np.int64), np.zeros(_FEATURES, np.int64)
        if part.start == 0:
            # The commonest features get a bit each; rarer ones share with the rarest of those.
            _sign(symbols, start, sizes, bits, seen, uses, cells[part])
            rank = np.argsort(np.argsort(-uses, kind="stable"))
            bits = np.int64(1) << np.where(rank < 64, rank, 63 - rank % 48)
        start = _sign(symbols, start, sizes, bits, seen, uses, cells[part])


def _spell(utf8: bytes, alphabet: dict[int, int]) -> Words:
    """A symbol for each character. ASCII stands for itself, and the rest join the `alphabet`."""
    if utf8.isascii():
        return np.frombuffer(utf8, np.uint8)
    points = np.frombuffer(utf8.decode().encode("utf-32-le"), np.uint32)
    symbols = np.arange(points.max() + 1, dtype=np.uint16)
    for point in np.flatnonzero(np.bincount(points)[_ASCII:]).tolist():
        if (symbol := alphabet.setdefault(point, _ASCII + len(alphabet))) >= ALPHABET:
            raise InputError(f"A column has over {ALPHABET:,} different characters; leave it out.")
        symbols[_ASCII + point] = symbol
    return symbols.take(points)


@kernel
def _sign(
    symbols: Words, start: int, lengths: Ints, bits: Ints, seen: Ints, uses: Ints, cells: Ints
) -> int:
    for value in range(len(lengths)):
        word = symbols[start : start + lengths[value]]
        signature = 0
        for symbol in word:
            feature = (symbol * 8 + min(seen[symbol], 7)) & (_FEATURES - 1)
            seen[symbol] += 1
            uses[feature] += 1
            signature |= bits[feature]
        for symbol in word:
            seen[symbol] = 0
        initial = np.int64(word[0]) & 63 if len(word) else 0
        cells[value, 0] = signature
        cells[value, 1] = start << START_BIT | initial << 22 | len(word)
        start += len(word)
    return start


def _pack_items(lists: pa.ListArray, cells: Ints, start: int) -> tuple[Ints, Ints]:
    flat = lists.flatten()
    codes = np.asarray(pc.dictionary_encode(flat).indices)
    tags = np.asarray(pc.list_parent_indices(lists)) << 32 | codes
    tags = np.sort(tags[np.asarray(pc.not_equal(flat, ""))])
    tags = tags[np.diff(tags, prepend=-1) > 0]
    owners, items = tags >> 32, tags.astype(np.int32)
    lengths = np.bincount(owners, minlength=len(lists))
    np.bitwise_or.at(cells[:, 0], owners, np.int64(1) << (items & 63))
    cells[:, 1] = (start + np.cumsum(lengths) - lengths) << START_BIT | lengths
    return items, lengths
