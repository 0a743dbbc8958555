"""Lots: a random number for each record, drawn from its contents.

Whatever is sampled or tie-broken by lot comes out the same however the rows are ordered.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from cutline.arrays import Bools, Ints, Words
from cutline.jit import kernel
from cutline.records.records import Records
from cutline.threads import in_order, slices

COPIES = 20
"""Of the identical rows of one source, so many are counted and the rest are spare."""
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Lots:
    """Rows of one source with the same contents have the same hash."""

    hashes: Words
    """The source is in the highest bits."""

    @cached_property
    def order(self) -> Ints:
        """Every record, by source and then by lot. Identical rows are neighbours."""
        return np.argsort(self.hashes, kind="stable").astype(np.int32)

    @cached_property
    def ranks(self) -> Ints:
        """Each record's place in `order`."""
        ranks = np.empty(len(self.order), np.int32)
        ranks[self.order] = np.arange(len(ranks), dtype=np.int32)
        return ranks

    @cached_property
    def spares(self) -> tuple[Ints, Ints]:
        """The identical rows past the first `COPIES` of each block, and each one's first."""
        hashes = self.hashes[self.order]
        places = np.flatnonzero(hashes[COPIES:] == hashes[:-COPIES]) + COPIES
        return self.order[places], self.order[np.searchsorted(hashes, hashes[places])]

    def sample(self, size: int, among: Bools | None = None, seed: int = 0) -> Ints:
        """Up to `size` records that are not spare, in the order of their lots."""
        allowed = np.ones(len(self.order), bool) if among is None else among.copy()
        allowed[self.spares[0]] = False
        pool = self.order[allowed[self.order]]
        if len(pool) <= size:
            return pool
        return pool[np.sort(np.random.default_rng(seed).choice(len(pool), size, replace=False))]

    def pair_order(self, left: Ints, right: Ints) -> Ints:
        """The rows of these pairs, in an order that their contents decide."""
        ours, theirs = self.ranks[left], self.ranks[right]
        return np.argsort(
            np.minimum(ours, theirs).astype(np.int64) << 32 | np.maximum(ours, theirs)
        )


_drawn: WeakKeyDictionary[Records, dict[tuple[str, ...], Lots]] = WeakKeyDictionary()


def draw_lots(records: Records, columns: Iterable[str] | None = None) -> Lots:
    """By these columns, or by all. Each snapshot's lots are drawn once."""
    wanted = set(records.columns if columns is None else columns)
    names = tuple(sorted(wanted.intersection(records.columns)))
    drawn = _drawn.setdefault(records, {})
    if names not in drawn:
        drawn[names] = Lots(_hashes(records, names))
    return drawn[names]


def _hashes(records: Records, names: tuple[str, ...]) -> Words:
    hashes = np.zeros(len(records), np.uint64)

    def work(part: slice) -> None:
        # Imported pairs may come with nothing but ids.
        for column in [records.table[name] for name in names] or [pa.chunked_array([records.ids])]:
            stir(column[part], hashes[part])

    list(in_order(work, slices(len(records), 1 << 16)))
    return _with_sources(records, hashes)


def _with_sources(records: Records, hashes: Words) -> Words:
    width = np.uint64(len(records.sources).bit_length())
    hashes >>= width
    for number, (start, source) in enumerate(zip(records.starts, records.sources, strict=False)):
        hashes[start : start + source.size] |= np.uint64(number) << np.uint64(64) - width
    return hashes


def lots_of_values(records: Records, columns: Iterable[tuple[Ints, pa.Array]]) -> Lots:
    """By columns of codes with their distinct values."""
    hashes = np.zeros(len(records), np.uint64)
    for codes, values in columns:
        distinct = np.zeros(len(values) + 1, np.uint64)
        stir(pa.chunked_array([values]), distinct[:-1])
        hashes *= _ODD
        hashes += distinct[codes]
    return Lots(_with_sources(records, hashes))


def stir(column: pa.ChunkedArray, hashes: Words) -> None:
    """Mix the text of each cell into its row's hash."""
    cells = column.cast(pa.large_string())
    cells = (cells.fill_null("") if cells.null_count else cells).combine_chunks()
    _, offsets, data = cells.buffers()
    ends = np.frombuffer(offsets or b"", np.int64)[cells.offset :][: len(cells) + 1]
    _stir(np.frombuffer(data or b"", np.uint8).copy(), ends.copy(), hashes)


@kernel
def _stir(data: Words, ends: Ints, hashes: Words) -> None:
    for row in range(len(hashes)):
        state = hashes[row] + _ODD
        for at in range(ends[row], ends[row + 1]):
            state = (state ^ data[at]) * _ODD
        state = (state ^ state >> np.uint64(32)) * _ODD
        hashes[row] = state ^ state >> np.uint64(29)
