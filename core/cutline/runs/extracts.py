"""A project's stored snapshots and pairs, and the maps between the snapshots.

A snapshot's artifact is a whole table, an update's `Difference`, or, once it is erased, a `Step`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import Pairs
from cutline.errors import Refused
from cutline.records.fields import Field
from cutline.records.record_map import RecordMap, map_records
from cutline.records.records import Records
from cutline.runs.differences import Difference, header_of, history, restore
from cutline.runs.events import RunScored
from cutline.runs.maps import Step, StoredMap
from cutline.store.store import Store


class Extracts:
    def __init__(self, store: Store) -> None:
        self._store, self._artifacts = store, store.artifacts
        # Keyed by path too, so that nothing erased is served from memory.
        self._small = lru_cache(maxsize=None)(lambda digest, _: store.artifacts.table(digest))
        self._schema = lru_cache(maxsize=None)(pq.read_schema)
        self._whole = lru_cache(maxsize=1)(lambda digest, _: store.artifacts.table(digest))

    def records(self, snapshot: str) -> Records:
        if (records := self.rows(snapshot)) is None:
            raise Refused("That run's records were erased. Use a later run.")
        return records

    def rows(self, snapshot: str, numbers: Ints | None = None) -> Records | None:
        """A snapshot's records, or some of them under the sources of all. None if it is erased."""
        if self._is_erased(snapshot):
            return None
        return Records.from_table(restore(self._table, snapshot, numbers))

    def pairs(self, digest: str) -> Pairs:
        """In a difference of pairs, `kept` is of records, and -1 for those whose pairs it holds."""
        differences, whole = history(self._artifacts.table, digest)
        if not differences:
            return Pairs.from_table(whole)
        parts = [Pairs.from_table(differences[0].rows)]
        back: Ints = np.arange(len(differences[0].kept))
        below = [*(each.rows for each in differences[1:]), whole]
        for difference, table in zip(differences, below, strict=True):
            back = difference.kept[back]
            parts.append(carried(Pairs.from_table(table), back))
        # Pairs that were all scored again may have had other columns.
        return Pairs.join([part for part in parts[:0:-1] if len(part)] + parts[:1]).sorted()

    def untouched(self, since: int, until: int) -> Ints | None:
        """For each record of a run, its number in an earlier one, if only updates lie between.

        Both are given by their events. Records that have a number keep their values, their order
        and their pairs with each other. The rest have -1.
        """
        runs = [e.action for e in self._store.events(RunScored) if since <= e.sequence <= until]
        back: Ints | None = None
        for later, earlier in pairwise(reversed(runs)):
            step = later.update and Difference.from_table(self._table(later.pairs))
            if not step or (step.base, later.model) != (earlier.pairs, earlier.model):
                return None
            back = step.kept.whole() if back is None else step.kept[back]
        return back

    def map(self, old: str, new: str, records: Records, fields: Sequence[Field] = ()) -> RecordMap:
        """Into the snapshot `new`, which holds `records`. It is traced unless it is stored."""
        if old == new:
            return RecordMap.identity(records)
        steps, last = self._stored_part(old, new)
        if last != new and not steps:
            return map_records(self.records(old), records)
        if last != new:
            steps.append(Step.of(last, new, map_records(self.records(last), records), fields))
        return StoredMap(steps, records, lambda numbers: self.rows(old, numbers))

    def store_maps(
        self,
        snapshots: Iterable[str],
        new: str,
        records: Records,
        fields: Sequence[Field],
        via: str,
    ) -> dict[str, str]:
        """Trace and store a map from each snapshot that no stored one leads to `via` from."""
        ends = dict.fromkeys(self._stored_part(old, via)[1] for old in snapshots if old != new)
        return {
            old: self._artifacts.put_table(self._traced(old, new, records, fields), compact=True)
            for old in ends
            if old not in (via, new)
        }

    def remnant(self, snapshot: str, later: str, fields: Sequence[Field]) -> pa.Table:
        """What must stand in an erased snapshot's place, for its verdicts and ids to carry on."""
        return self._traced(snapshot, later, self.records(later), fields)

    def departures(self, snapshot: str) -> Iterator[tuple[str, Ints, Records]]:
        """For each update that led to a snapshot, the latest first, the records that left.

        They come with the last snapshot that had them, and their numbers there.
        """
        made, read = self._made(), cache(self._table)
        while (scored := made.get(snapshot)) and scored.update:
            snapshot = scored.update.base
            gone = self._step(scored.maps[snapshot]).forward.gaps()
            if len(gone) and not self._is_erased(snapshot):
                yield snapshot, gone, Records.from_table(restore(read, snapshot, gone))

    def _traced(self, old: str, new: str, records: Records, fields: Sequence[Field]) -> pa.Table:
        return Step.of(old, new, self.map(old, new, records, fields), fields).to_table()

    def _stored_part(self, old: str, new: str) -> tuple[list[Step], str]:
        """The stored steps from `old` towards `new`, and the snapshot at which they end."""
        made, digests, at = self._made(), list[str](), new
        while at != old and (scored := made.get(at)):
            if old in scored.maps:
                before = old
            elif scored.update:
                before = scored.update.base
            else:
                break
            digests.append(scored.maps[before])
            at = before
        if at == old:
            return list(map(self._step, reversed(digests))), new
        if not self._is_erased(old):
            return [], old
        remnant = self._step(old)
        steps, last = self._stored_part(remnant.new, new)
        return [remnant, *steps], last

    def _made(self) -> dict[str, RunScored]:
        """The first run of each snapshot."""
        return {e.action.records: e.action for e in reversed(self._store.events(RunScored))}

    def _step(self, digest: str) -> Step:
        return Step.from_table(self._table(digest))

    def _is_erased(self, snapshot: str) -> bool:
        return "new" in self._header(snapshot)

    def _header(self, digest: str) -> dict[str, object]:
        try:
            return header_of(self._schema(self._artifacts.path(digest)))
        except (pa.ArrowException, OSError, ValueError):
            self._artifacts.check(digest)
            raise

    def _table(self, digest: str) -> pa.Table:
        read = self._small if self._header(digest) else self._whole
        return read(digest, self._artifacts.path(digest))


def carried(pairs: Pairs, back: Ints) -> Pairs:
    """The pairs whose records are both in `back`, numbered by their places there."""
    forward = np.full(max(back.max(initial=0), pairs.right.max(initial=0)) + 2, -1, np.int32)
    forward[back] = np.arange(len(back), dtype=np.int32)
    left, right = forward[pairs.left], forward[pairs.right]
    rows = np.flatnonzero((left | right) >= 0)
    return Pairs(left, right, pairs.weight, pairs.gammas, pairs.terms).take(rows)
