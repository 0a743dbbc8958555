"""Lots: a random number for each record, drawn from its contents.

Whatever is sampled or tie-broken by lot comes out the same however the rows are ordered. Lots drawn
from the cells as typed say which rows are identical, and need no spec. `Values.lots` are drawn from
cleaned values, so that how a file was typed changes no sample.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from cutline.arrays import Bools, Ints, Words, stable_order
from cutline.records.interning import ODD, Interned, hash_text
from cutline.records.records import Records
from cutline.threads import slices

COPIES = 20
"""Of the identical rows of one source, so many are counted and the rest are spare."""
_ROWS = 1 << 16


@dataclass(frozen=True, eq=False)
class Lots:
    """Rows of one source with the same contents have the same hash."""

    hashes: Words
    """The source is in the highest bits."""

    @classmethod
    def of(cls, records: Records, columns: Iterable[Interned | pa.ChunkedArray]) -> "Lots":
        hashes = np.zeros(len(records), np.uint64)
        for column in columns:
            if isinstance(column, Interned):
                distinct = np.append(hash_text(column.text), np.uint64(0))
            for part in slices(len(records), _ROWS):
                hashes[part] += (
                    distinct.take(column.codes[part])
                    if isinstance(column, Interned)
                    else hash_text(column[part])
                )
                hashes[part] *= ODD
        width = np.uint64(len(records.sources).bit_length())
        hashes >>= width
        for number, own in enumerate(np.split(hashes, records.starts[1:-1])):
            own |= np.uint64(number) << np.uint64(64) - width
        return cls(hashes)

    @cached_property
    def order(self) -> Ints:
        """Every record, by source and then by lot. Identical rows are neighbours."""
        return stable_order(self.hashes)

    def forget_order(self) -> None:
        vars(self).pop("order", None)

    def in_order(self, wanted: Bools) -> Ints:
        """Some records, as they come in `order`."""
        numbers = np.flatnonzero(wanted).astype(np.int32)
        return numbers[stable_order(self.hashes[numbers])]

    @cached_property
    def spares(self) -> tuple[Ints, Ints]:
        """The identical rows past the first `COPIES` of each block, and each one's first."""
        hashes = np.sort(self.hashes)
        places = np.flatnonzero(hashes[COPIES:] == hashes[:-COPIES]) + COPIES
        order = self.order if len(places) else np.zeros(0, np.int32)
        return order[places], order[np.searchsorted(hashes, hashes[places])]

    def sample(self, size: int, among: Bools | None = None, seed: int = 0) -> Ints:
        """Up to `size` records that are not spare, in the order of their lots."""
        pool, spare = self.order, self.spares[0]
        if among is not None or len(spare):
            allowed = np.ones(len(pool), bool) if among is None else among.copy()
            allowed[spare] = False
            pool = pool[allowed[pool]]
        if len(pool) <= size:
            return pool.copy()
        return pool[np.sort(np.random.default_rng(seed).choice(len(pool), size, replace=False))]

    def pair_order(self, left: Ints, right: Ints) -> Ints:
        """The rows of these pairs, in an order that their contents decide."""
        ranks = np.zeros(len(self.hashes), np.int32)
        ranks[left] = ranks[right] = 1
        paired = self.in_order(ranks > 0)
        ranks[paired] = np.arange(len(paired), dtype=np.int32)
        ours, theirs = ranks[left], ranks[right]
        width = max(len(paired).bit_length(), 1)
        keys = np.minimum(ours, theirs).astype(np.int64) << width | np.maximum(ours, theirs)
        return stable_order(keys.view(np.uint64) << np.uint64(64 - 2 * width))


_drawn: WeakKeyDictionary[Records, dict[tuple[str, ...], Lots]] = WeakKeyDictionary()


def draw_lots(records: Records, columns: Iterable[str] | None = None) -> Lots:
    """By these columns as typed, or by all. Each snapshot's lots are drawn once."""
    wanted = set(records.columns if columns is None else columns)
    names = tuple(sorted(wanted.intersection(records.columns)))
    drawn = _drawn.setdefault(records, {})
    if names not in drawn:
        cells = records.cells
        typed = [
            records.interned(name) if pa.types.is_dictionary(cells[name].type) else cells[name]
            for name in names
        ]
        # Imported pairs may come with nothing but ids.
        drawn[names] = Lots.of(records, typed or [pa.chunked_array([records.ids])])
    return drawn[names]
