"""Following one source's records from an old extract into a new one.

An id alone proves nothing, since ids shift and are reused. Each step pairs some of the records
that the steps before it left:

1. The same id and the same values.
2. The same values under another id.
3. The same id and some resemblance, if nearly all the records found so far kept their ids.
4. Nearly the same values, where no other record has them.
5. The same place between two records that were found, and some resemblance.

Agreement in a column is worth log2(1/u) bits, where u is the chance that two records agree in it.
A column that changed for most records, such as the date of the extract, is left out.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Floats, Ints, Words
from cutline.records import text
from cutline.records.columns import intern
from cutline.threads import in_order

_SAMPLE = 20_000
_BITS_AGAINST = 3
"""What each changed value after the first counts against a resemblance."""
_BITS_TO_SPARE = 4
"""Values identify a record when they give this much more than it takes to number the file."""
_IDS_KEPT = 0.9
_COLUMNS_PER_CHANGE = 5


def equal_values(first: pa.Array | pa.ChunkedArray, second: pa.Array | pa.ChunkedArray) -> Bools:
    """Two blanks are equal."""
    both_blank = text.flags(pc.and_(first.is_null(), second.is_null()))
    return text.flags(pc.equal(first.cast(pa.string()), second.cast(pa.string()))) | both_blank


def trace(old: pa.Table, new: pa.Table, *, have_ids: bool) -> Ints:
    """The new row of each old row, or -1. Both tables hold ids, and then the same columns."""
    by_id = np.asarray(pc.fill_null(pc.index_in(old[0], new[0].combine_chunks()), -1), np.int64)
    old, new = old.remove_column(0), new.remove_column(0)
    if not old.num_columns:
        return by_id if have_ids else np.full(len(by_id), -1)
    found, there = np.full(len(old), -1), np.flatnonzero(by_id >= 0)
    equal = in_order(
        lambda place: equal_values(old[place].take(there), new[place].take(by_id[there])),
        range(old.num_columns),
    )
    same = there[np.logical_and.reduce(list(equal))]
    found[same] = by_id[same]
    if len(same) < min(len(old), len(new)):
        _Remainder(old, new, by_id, found).settle(have_ids)
    return found


def resemble(before: pa.Table, after: pa.Table, among: pa.Table) -> Bools:
    """Whether each row could be its counterpart with some values changed, as in step 3."""
    bits, changes = np.zeros(len(before)), np.zeros(len(before))
    for name in before.column_names if len(before) else ():
        both = [*before[name].cast(pa.string()).chunks, *after[name].cast(pa.string()).chunks]
        first, second = np.split(_codes(pa.chunked_array(both)), 2)
        present = (first >= 0) & (second >= 0)
        bits += _agreement_bits(among[name]) * (present & (first == second))
        changes += present & (first != second)
    return bits >= _BITS_AGAINST * (changes - 1)


class _Remainder:
    """The rows that the first step left, old and then new, with a code for each value."""

    def __init__(self, old: pa.Table, new: pa.Table, by_id: Ints, found: Ints) -> None:
        self.by_id, self.found = by_id, found
        self.taken = np.zeros(len(new), bool)
        self.taken[found[found >= 0]] = True
        before, after = np.flatnonzero(found < 0), np.flatnonzero(~self.taken)
        self.old_place = np.cumsum(found < 0) - 1
        self.new_place = np.cumsum(~self.taken) - 1 + len(before)
        rows = pa.concat_tables([old.take(before), new.take(after)])
        self.codes = list(in_order(_codes, rows.columns))
        self.bits = np.array([_agreement_bits(column) for column in old.columns])
        self.enough = np.log2(len(new)) + _BITS_TO_SPARE

    def settle(self, have_ids: bool) -> None:
        identical = self._alike(self._hashes(self.codes))
        if 2 * (len(identical[0]) + self.taken.sum()) < min(len(self.found), len(self.taken)):
            self._drop_changed_columns()
        row = self._hashes(self.codes)
        before, after = self._free(self.by_id)
        self._accept(before, after, row[self.old_place[before]] == row[self.new_place[after]])

        kept = int(self.taken.sum())
        before, after, as_many = self._alike(row)
        ids_last = have_ids and kept > _IDS_KEPT * (kept + len(before))
        telling = self._compare(before, after)[0] >= self.enough
        self._accept(before, after, telling | (as_many & (not ids_last)))
        if ids_last:
            self._accept_resembling(self.by_id)
        # Where ids last, a record whose id has left the file has left with it.
        self._accept_near(row, (self.by_id >= 0) | (not ids_last))
        if not ids_last:
            previous, following = np.append(-1, self.found[:-1]), np.append(self.found[1:], -1)
            following[-1] = len(self.taken)
            between = (following - previous == 2) & np.append(True, previous[1:] >= 0)
            self._accept_resembling(np.where(between, previous + 1, -1))

    def _drop_changed_columns(self) -> None:
        """Judge the columns on the pairs that the best single key gives, be it the id or one."""

        def agreement(before: Ints, after: Ints) -> Floats:
            first, second = self.old_place[before], self.new_place[after]
            return np.array([(codes[first] == codes[second]).sum() for codes in self.codes], float)

        keyed = [self._free(self.by_id), *(self._unique(codes) for codes in self.codes)]
        counts = [agreement(*pairs) for pairs in keyed]
        # A key's own column agrees by construction, and a common value by chance.
        beyond = [
            np.delete((count - len(pairs[0]) * 2**-self.bits) * self.bits, range(key)[-1:]).sum()
            for key, (count, pairs) in enumerate(zip(counts, keyed, strict=True))
        ]
        best = int(np.argmax(beyond))
        steady = 2 * counts[best] > len(keyed[best][0])
        others = np.delete(self.bits * steady, range(best)[-1:]).sum()
        if others >= self.bits.sum() / 4 and steady.any():
            self.codes = [codes for codes, keep in zip(self.codes, steady, strict=True) if keep]
            self.bits = self.bits[steady]

    def _accept_resembling(self, proposed: Ints) -> None:
        before, after = self._free(proposed)
        bits, changes = self._compare(before, after)
        self._accept(before, after, bits >= _BITS_AGAINST * (changes - 1))

    def _accept_near(self, row: Words, allowed: Bools) -> None:
        most = max(1, len(self.codes) // _COLUMNS_PER_CHANGE)
        for before, after in self._near_candidates(row):
            bits, changes = self._compare(before, after)
            self._accept(before, after, allowed[before] & (bits >= self.enough) & (changes <= most))

    def _near_candidates(self, row: Words) -> Iterator[tuple[Ints, Ints]]:
        """Pairs that alone share all columns but one, then an id, then one column."""
        for place, codes in enumerate(self.codes):
            yield self._unique(row - _hash(codes, place))
        yield self._free(self.by_id)
        yield from map(self._unique, self.codes)

    def _compare(self, before: Ints, after: Ints) -> tuple[Floats, Ints]:
        """The bits of agreement in each pair, and how many of its values were replaced."""
        bits, changes = np.zeros(len(before)), np.zeros(len(before), np.int64)
        old_place, new_place = self.old_place[before], self.new_place[after]
        for codes, worth in zip(self.codes, self.bits, strict=True):
            first, second = codes[old_place], codes[new_place]
            present = (first >= 0) & (second >= 0)
            bits += worth * (present & (first == second))
            changes += present & (first != second)
        return bits, changes

    def _free(self, proposed: Ints) -> tuple[Ints, Ints]:
        """The proposed pairs whose rows are both still unpaired."""
        before = np.flatnonzero((self.found < 0) & (proposed >= 0) & ~self.taken[proposed])
        return before, proposed[before]

    def _alike(self, key: Words | Ints) -> tuple[Ints, Ints, Bools]:
        """Unpaired rows with equal keys, paired in order; and whether both sides have as many."""
        before, after, first, second = self._groups(key)
        sizes = [np.bincount(side, minlength=len(first) + len(second)) for side in (first, second)]
        sides = []
        for rows, groups, own, other in ((before, first, *sizes), (after, second, *sizes[::-1])):
            order = np.argsort(groups, kind="stable")
            rank = np.arange(len(rows)) - (np.cumsum(own) - own)[groups[order]]
            sides.append(rows[order[rank < other[groups[order]]]])
        return sides[0], sides[1], np.repeat(sizes[0] == sizes[1], np.minimum(*sizes))

    def _unique(self, key: Words | Ints) -> tuple[Ints, Ints]:
        """Pairs of unpaired rows with a key that no third has."""
        before, after, first, second = self._groups(key)
        size = len(first) + len(second)
        once = (np.bincount(first, minlength=size) == 1) & (
            np.bincount(second, minlength=size) == 1
        )
        partner = np.empty(size, np.int64)
        partner[second] = after
        return before[once[first]], partner[first[once[first]]]

    def _groups(self, key: Words | Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """The unpaired old and new rows, and a small number for the key of each."""
        before, after = np.flatnonzero(self.found < 0), np.flatnonzero(~self.taken)
        keys = key[np.append(self.old_place[before], self.new_place[after])]
        groups = np.asarray(pa.array(keys).dictionary_encode().indices)
        return before, after, groups[: len(before)], groups[len(before) :]

    def _accept(self, before: Ints, after: Ints, chosen: Bools) -> None:
        self.found[before[chosen]] = after[chosen]
        self.taken[after[chosen]] = True

    @staticmethod
    def _hashes(columns: list[Ints]) -> Words:
        """A sum over the columns, so that any one can be taken out again."""
        row = np.zeros(len(columns[0]), np.uint64)
        for place, codes in enumerate(columns):
            row += _hash(codes, place)
        return row


def _codes(values: pa.ChunkedArray) -> Ints:
    """Letter case and spacing make no other value."""
    typed = intern(values)
    return typed.recoded(text.plain(typed.text)).codes


def _hash(codes: Ints, place: int) -> Words:
    """SplitMix64's finaliser, of a value's code and its column."""
    word = (codes.astype(np.int64) + 2 + (place << 32)).astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        word = (word ^ (word >> np.uint64(shift))) * np.uint64(factor)
    return word ^ (word >> np.uint64(31))


def _agreement_bits(values: pa.ChunkedArray) -> float:
    counts = np.asarray(text.spread(values, _SAMPLE).value_counts().field("counts"), float)
    size = counts.sum()
    return float(np.log2((size * (size - 1) + 1) / (counts @ (counts - 1) + 1)))
