"""Known answers: an entity for each record, or a label for each pair.

They follow their records into a new run. Like a verdict, the truth of a record lapses when one of
its compared values changes.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.engine.scoring.pairs import pair_keys
from cutline.quality.events import TruthSet, TruthUndone
from cutline.records.record_map import RecordMap
from cutline.records.records import Records
from cutline.spec.spec import Spec
from cutline.store.events import Event
from cutline.store.store import Store


def truth_in_force(store: Store) -> Event[TruthSet] | None:
    """The last truth that has not been undone."""
    undone = {event.action.truth for event in store.events(TruthUndone)}
    return next((e for e in reversed(store.events(TruthSet)) if e.sequence not in undone), None)


def pairs_within(labels: Ints) -> int:
    """How many pairs have one label. −1 is no label."""
    sizes = np.unique(labels[labels >= 0], return_counts=True)[1]
    return int((sizes * (sizes - 1) // 2).sum())


def pairs_sharing(labels: Ints, records: Records, within_sources: bool) -> int:
    """As `pairs_within`, among the pairs that a job can make."""

    parts = () if within_sources else np.split(labels, records.starts[1:-1])
    return pairs_within(labels) - sum(map(pairs_within, parts))


@dataclass(frozen=True, eq=False)
class EntityTruth:
    """The true entity of each record, as any whole number; −1 where it is not known."""

    entities: Ints

    def __len__(self) -> int:
        return int((self.entities >= 0).sum())

    def label(self, left: Ints, right: Ints) -> tuple[Bools, Bools]:
        """Whether each pair's answer is known, and whether it is a match."""
        first, second = self.entities[left], self.entities[right]
        known = (first >= 0) & (second >= 0)
        return known, known & (first == second)

    def matches(self, records: Records, within_sources: bool) -> int:
        """All true pairs, kept or not."""
        return pairs_sharing(self.entities, records, within_sources)

    def pairs(self, records: Records, within_sources: bool) -> int:
        """All pairs whose answer is known, kept or not."""
        return pairs_sharing(np.minimum(self.entities, 0), records, within_sources)

    def carried(self, records: RecordMap, spec: Spec) -> "EntityTruth":
        known = np.flatnonzero(self.entities >= 0)
        known = known[records.unchanged(known, spec.columns, spec.fields)]
        entities = np.full(len(records.new), -1, np.int64)
        entities[records.forward[known]] = self.entities[known]
        return EntityTruth(entities)

    def to_table(self, records: Records) -> pa.Table:
        known = np.flatnonzero(self.entities >= 0)
        return pa.table(_keys(records, known, "") | {"entity": self.entities[known]})

    @classmethod
    def from_table(cls, table: pa.Table, records: Records) -> "EntityTruth":
        numbers = _numbers(table, records, "")
        entities = np.full(len(records), -1, np.int64)
        entities[numbers[numbers >= 0]] = np.asarray(table["entity"])[numbers >= 0]
        return cls(entities)


@dataclass(frozen=True, eq=False)
class PairTruth:
    """Labels for distinct pairs of record numbers. Any other pair's answer is not known."""

    left: Ints
    right: Ints
    is_match: Bools

    def __len__(self) -> int:
        return len(self.is_match)

    def label(self, left: Ints, right: Ints) -> tuple[Bools, Bools]:
        """Whether each pair's answer is known, and whether it is a match."""
        found = pc.index_in(
            pa.array(pair_keys(left, right)), value_set=pa.array(pair_keys(self.left, self.right))
        )
        place = np.asarray(pc.fill_null(found, -1))
        return place >= 0, np.append(self.is_match, False)[place]

    def matches(self, records: Records, within_sources: bool) -> int:
        """All true pairs, kept or not."""
        return int(self.is_match.sum())

    def pairs(self, records: Records, within_sources: bool) -> int:
        """All pairs of records, taking the labelled matches to be the only ones."""
        return pairs_sharing(np.zeros(len(records), np.int8), records, within_sources)

    def carried(self, records: RecordMap, spec: Spec) -> "PairTruth":
        same = records.unchanged(np.append(self.left, self.right), spec.columns, spec.fields)
        both = same.reshape(2, -1).all(axis=0)
        left, right = np.sort(records.forward[np.stack([self.left[both], self.right[both]])], 0)
        return PairTruth(left, right, self.is_match[both])

    def to_table(self, records: Records) -> pa.Table:
        keys = _keys(records, self.left, "_l") | _keys(records, self.right, "_r")
        return pa.table(keys | {"is_match": self.is_match})

    @classmethod
    def from_table(cls, table: pa.Table, records: Records) -> "PairTruth":
        left, right = _numbers(table, records, "_l"), _numbers(table, records, "_r")
        found = (left >= 0) & (right >= 0)
        return cls(left[found], right[found], np.asarray(table["is_match"])[found])


Truth = EntityTruth | PairTruth


def _keys(records: Records, numbers: Ints, side: str) -> dict[str, pa.Array]:
    return {f"source{side}": records.source_names(numbers), f"id{side}": records.ids.take(numbers)}


def _numbers(table: pa.Table, records: Records, side: str) -> Ints:
    return records.find(
        table[f"source{side}"].combine_chunks(), table[f"id{side}"].combine_chunks()
    )
