"""A result's entities under their lasting ids, beside those of an earlier release."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Ints
from cutline.engine.entities.entities import Entities
from cutline.records.record_map import RecordMap
from cutline.register.events import Released
from cutline.register.ids import CHANGES, Change, all_new, carry_ids, find_changes, labels_of
from cutline.review.result import Result
from cutline.store.events import Event

FEWEST_ENTITIES = 100
"""A smaller release counts as this large, or a single merge would be great churn."""


@dataclass(frozen=True, eq=False)
class NumberedResult(Result):
    """A result whose entities are given, by their ids, and so are not grouped again."""

    ids: Ints
    """Each record's entity."""

    @classmethod
    def of(cls, result: Result, ids: Ints) -> "NumberedResult":
        return cls(result.run, result.accept, result.verdicts, result.approval, ids)

    @cached_property
    def entities(self) -> Entities:
        return Entities(labels_of(self.ids))


@dataclass(frozen=True, eq=False)
class EarlierIds:
    """The ids that one release gave."""

    release: Event[Released]
    ids: Ints
    """For each of its own records."""
    records: RecordMap
    """From its records to today's."""

    @cached_property
    def previous(self) -> Ints:
        """For each of today's records; 0 for one that it did not have."""
        return np.asarray(np.append(self.ids, 0)[self.records.backward])


@dataclass(frozen=True, eq=False)
class Numbering:
    """The ids that a release of this result would give now. Working them out uses up none."""

    result: Result
    earlier: EarlierIds | None
    """The release that the ids continue from."""
    used: int = 0
    """New ids are above this."""

    @cached_property
    def ids(self) -> Ints:
        """Each record's entity."""
        labels, earlier = self.result.entities.labels, self.earlier
        if earlier is None:
            return labels.astype(np.int64) + self.used + 1
        return carry_ids(labels, earlier.previous, self.used)

    @cached_property
    def numbered(self) -> NumberedResult:
        return NumberedResult.of(self.result, self.ids)

    @property
    def issued(self) -> int:
        return int(self.ids.max(initial=self.used))

    @cached_property
    def changes(self) -> pa.Table:
        """`change, entity, previous_entity`, since the earlier release."""
        if self.earlier is None:
            return all_new(self.ids)
        return find_changes(self.earlier.ids, self.earlier.previous, self.ids)

    @cached_property
    def counts(self) -> dict[Change, int]:
        """How many entities changed in each way. A split counts once, whatever its parts."""
        counts = {}
        for change in CHANGES:
            rows = self.changes.filter(pc.field("change") == change)
            counts[change] = len(rows["entity" if change == "new" else "previous_entity"].unique())
        return counts

    @cached_property
    def churn(self) -> float:
        """The earlier entities that were merged away, split or retired, in per cent."""
        if self.earlier is None:
            return 0.0
        rows = self.changes.filter(pc.field("change").isin(["merged", "split", "retired"]))
        established = len(pc.unique(self.earlier.ids))
        return 100 * len(rows["previous_entity"].unique()) / max(established, FEWEST_ENTITIES)

    def sentence(self) -> str:
        if self.earlier is None:
            return "Nothing has been released before, so every entity id is new."
        since = f"since release {self.earlier.release.sequence}"
        found = [f"{count:,} {change}" for change, count in self.counts.items() if count]
        return f"Entities {since}: {', '.join(found)}." if found else f"No entity changed {since}."
