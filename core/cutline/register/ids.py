"""Entity ids that last from one release to the next, and what changed between two.

One rule covers growth, shrinkage, merges and splits. Each id follows most of its records; between
equal parts, it follows the one in the smaller entity, and then the earlier. Where several ids
arrive in one entity, the one that brings most records stays, or else the oldest, and the others
are retired. An entity that no id reaches gets one that was never used.

Ids count from 1, and 0 stands for none.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints, best_in_group
from cutline.runs.differences import Difference, Renumbering, history

Change = Literal["merged", "split", "retired", "grown", "shrunk", "new"]
CHANGES: tuple[Change, ...] = get_args(Change)
_PAGE = 1 << 12


def closed_up(*ids: Ints) -> tuple[list[Ints], Callable[[Ints], Ints]]:
    """The ids in the same order without the stretches that a restore skipped, and the way back."""
    if max(each.max(initial=0) for each in ids) <= 4 * sum(map(len, ids)):
        return list(ids), lambda numbers: numbers
    pages = np.sort(pc.unique(np.concatenate([[0], *ids]) // _PAGE))
    skipped = (pages - np.arange(len(pages))) * _PAGE
    small = [each - skipped[pages.searchsorted(each // _PAGE)] for each in ids]
    return small, lambda numbers: numbers + skipped[numbers // _PAGE]


@dataclass(frozen=True, eq=False)
class Overlap:
    """A row for each old entity and new entity that share records, with how many."""

    old: Ints
    new: Ints
    records: Ints
    followed: Bools
    """True in the one row of each old entity that its id follows."""

    @classmethod
    def of(cls, old: Ints, new: Ints) -> "Overlap":
        """Both have an entry for each of today's records."""
        known = old > 0
        keys, records = np.unique(
            old[known].astype(np.int64) << 32 | new[known], return_counts=True
        )
        before, after = keys >> 32, keys & 0xFFFFFFFF
        return cls(before, after, records, best_in_group(before, -records, np.bincount(new)[after]))


def carry_ids(labels: Ints, previous: Ints, issued: int) -> Ints:
    """Each record's id, from its entity's label, its `previous` id and the last id ever issued."""
    (previous,), spread = closed_up(previous)
    overlap = Overlap.of(previous, labels)
    old, new, records = (a[overlap.followed] for a in (overlap.old, overlap.new, overlap.records))
    stays, ids = best_in_group(new, -records), np.zeros(labels.max(initial=-1) + 1, np.int64)
    ids[new[stays]] = spread(old[stays])
    fresh = np.flatnonzero(ids == 0)
    ids[fresh] = issued + 1 + np.arange(len(fresh))
    return np.asarray(ids[labels])


def find_changes(before: Ints, previous: Ints, ids: Ints) -> pa.Table:
    """`before` has the id of each record of the earlier release, and the others of today's."""
    (before, previous, ids), spread = closed_up(before, previous, ids)
    overlap, size = Overlap.of(previous, ids), max(before.max(initial=0), ids.max(initial=0)) + 1
    old, new = overlap.old, overlap.new
    had, has = np.bincount(before, minlength=size), np.bincount(ids, minlength=size)
    kept = np.bincount(old[old == new], overlap.records[old == new], size)
    lasting = (had > 0) & (has > 0)
    merged = overlap.followed & ~lasting[old]
    split = ~merged & ~lasting[new]
    gone = np.flatnonzero((had > 0) & (np.bincount(old, minlength=size) == 0))
    fresh = np.flatnonzero((has > 0) & ~lasting & (np.bincount(new, minlength=size) == 0))
    grown, shrunk = (np.flatnonzero(lasting & (sizes > kept)) for sizes in (has, had))
    rows: dict[Change, tuple[Ints, Ints]] = {
        "merged": (new[merged], old[merged]),
        "split": (new[split], old[split]),
        "retired": (np.zeros_like(gone), gone),
        "grown": (grown, grown),
        "shrunk": (shrunk, shrunk),
        "new": (fresh, np.zeros_like(fresh)),
    }
    entity, earlier = (spread(np.concatenate(side)) for side in zip(*rows.values(), strict=True))
    kinds = np.repeat(np.arange(len(rows)), [len(each) for each, _ in rows.values()])
    return pa.table(
        {
            "change": pa.array(list(rows)).take(kinds),
            "entity": pa.array(entity, pa.int64(), mask=entity == 0),
            "previous_entity": pa.array(earlier, pa.int64(), mask=earlier == 0),
        }
    )


def all_new(ids: Ints) -> pa.Table:
    """The changes of a first release."""
    return find_changes(ids[:0], np.zeros_like(ids), ids)


def labels_of(ids: Ints) -> Ints:
    """The same entities, counted from 0 in order of their first records."""
    (ids,), _ = closed_up(ids)
    numbers, first = np.arange(len(ids)), np.full(ids.max(initial=0) + 1, len(ids))
    np.minimum.at(first, ids, numbers)
    return np.asarray(np.cumsum(first[ids] == numbers, dtype=np.int32)[first[ids]] - 1)


def to_table(ids: Ints) -> pa.Table:
    """Each id less the one before it. Most such steps are 1, so they take a quarter of the room."""
    wide = ids.max(initial=0) > np.iinfo(np.int32).max
    return pa.table({"step": np.diff(ids, prepend=0).astype(np.int64 if wide else np.int32)})


def to_difference(ids: Ints, base: str, kept: Ints) -> pa.Table:
    """`kept` is each record's place in the artifact `base` if its id is the same there, or -1."""
    places = Renumbering.of(kept)
    if len(places.lengths) * 8 > len(ids):
        return to_table(ids)
    return Difference(base, places, to_table(ids[kept < 0])).to_table()


def read(table: Callable[[str], pa.Table], digest: str) -> Ints:
    differences, whole = history(table, digest)
    ids = np.cumsum(np.asarray(whole["step"]), dtype=np.int64)
    for each in reversed(differences):
        ids = ids[each.kept.whole()]
        ids[each.kept.gaps()] = np.cumsum(np.asarray(each.rows["step"]))
    return ids
