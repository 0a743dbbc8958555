"""Every entity of a result, to be searched, sorted by suspicion, and looked into."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Floats, Ints, best_in_group
from cutline.errors import InputError, Refused
from cutline.register.numbering import Numbering
from cutline.register.register import Register
from cutline.register.suspicion import Suspicion, measure
from cutline.register.ties import Ties, find_ties
from cutline.review.events import Decided
from cutline.review.partition import check_groups, statements
from cutline.review.review import Review
from cutline.review.search import Search
from cutline.review.sheet import names
from cutline.store.events import Event

ORDERS: dict[str, Callable[[Suspicion], Floats | Ints]] = {
    "suspicion": lambda each: -each.score,
    "size": lambda each: -each.sizes,
    "bridge": lambda each: -each.bridge,
    "conflicts": lambda each: -each.conflicts,
    "weakest": lambda each: each.weakest,
}
"""Ties go by the weakest link."""
QUEUE = "browse"
_NEAREST = 20


@dataclass(frozen=True, eq=False)
class Profile:
    """One entity. `nearby` has the other entities with a kept pair to it, the heaviest first."""

    entity: int
    records: Ints
    conflicts: tuple[str, ...]
    nearby: pa.Table
    history: pa.Table
    """As `Register.entity_history`, then what the next release would change, with no `release`."""


class Catalogue:
    """It holds one result. After a decision, make another."""

    def __init__(
        self,
        numbering: Numbering,
        review: Review,
        register: Register,
        earlier: "Catalogue | None" = None,
    ) -> None:
        """An `earlier` catalogue of the same records lends its index of their text."""
        self.numbering, self.ids, self.result = numbering, numbering.ids, numbering.result
        self._review, self._register = review, register
        self.shown = review.shown(self.result.run)
        alike = earlier is not None and earlier.shown == self.shown
        self._search: Search | None = earlier._search if earlier and alike else None
        self.suspicion = measure(self.result)

    @cached_property
    def _table(self) -> pa.Table:
        each = self.suspicion
        return pa.table(
            {
                "entity": self.ids[each.fullest],
                "name": names(self.shown, each.fullest),
                "records": each.sizes,
                "bridge": pa.array(each.bridge, mask=each.bridge == 0),
                "conflicts": pa.array(each.conflicts, mask=each.conflicts == 0),
                "weakest": pa.array(each.weakest, mask=np.isinf(each.weakest)),
                "confirmed": each.confirmed,
            }
        )

    def table(self, order: str = "suspicion", text: str = "") -> pa.Table:
        """The entities in one of `ORDERS`; with `text`, those that it finds.

        An entity whose id is the text, or that a retired id leads to, comes first.
        """
        if order not in ORDERS:
            raise InputError(f"There is no order “{order}”. Use one of {', '.join(ORDERS)}.")
        each, labels = self.suspicion, self.result.entities.labels
        rows = (
            np.unique(labels[self._holding(text)]) if text.strip() else np.arange(len(each.sizes))
        )
        rows = rows[np.lexsort((each.weakest[rows], ORDERS[order](each)[rows]))]
        if len(named := labels[self.records_of(text)[:1]]):
            rows = np.append(named, rows[rows != named[0]])
        return self._table.take(rows)

    def records_of(self, entity: int | str) -> Ints:
        """The records of an entity, or of its successor. There are none if it is no id."""
        number = str(entity).strip().replace(",", "")
        if not number.isdecimal() or len(number) > 18:
            return np.zeros(0, np.int64)
        if not len(records := np.flatnonzero(self.ids == int(number))):
            with suppress(InputError):
                records = np.flatnonzero(self.ids == (self._register.successor(int(number)) or 0))
        return records

    def profile(self, entity: int | str) -> Profile:
        if not len(records := self.records_of(entity)):
            raise InputError(f"There is no entity {entity}. Check the number.")
        run, entity = self.result.run, int(self.ids[records[0]])
        flags = self.suspicion.disagrees[self.result.entities.labels[records[0]]]
        compared = run.scorer.comparer.comparisons if len(flags) else ()
        conflicts = tuple(each.name for each, flag in zip(compared, flags, strict=True) if flag)
        return Profile(entity, records, conflicts, self._nearby(records), self._history(entity))

    def ties(self, records: Ints) -> Ties:
        """The kept pairs and the verdicts among some records."""
        return find_ties(self.result, self.suspicion, self._review, records)

    def arrange(self, groups: Sequence[Ints], comment: str = "") -> Event[Decided] | None:
        """Decide that each group is one entity, apart from the others. None if that stood already.

        It is one decision by entity, as in review: it can be undone, and where it contradicts a
        colleague the pair is disputed.
        """
        run, review = self.result.run, self._review
        check_groups(run, groups)
        if self.ties(np.concatenate(groups)).sealed.any():
            raise Refused(
                "A pair of these records awaits your second opinion. Give that in Review first."
            )
        if not (said := statements(review.state(run), groups)):
            return None
        left, right = np.array([(each.left, each.right) for each in said]).T
        verdicts = [each.verdict for each in said]
        return review.decide(run, left, right, verdicts, comment=comment, how="entity", queue=QUEUE)

    def _holding(self, text: str) -> Ints:
        self._search = search = self._search or Search(self.shown)
        found = search.find(text, limit=len(self.ids)).records
        return (
            found
            if len(found) or text.strip().isdecimal()
            else search.resembling(text, None, _NEAREST)
        )

    def _nearby(self, records: Ints) -> pa.Table:
        run, labels = self.result.run, self.result.entities.labels
        pairs = run.pairs.take(np.concatenate([run.rows_with(r) for r in records.tolist()]))
        own = labels[records[0]]
        others = np.where(labels[pairs.left] == own, labels[pairs.right], labels[pairs.left])
        rows = np.flatnonzero(best_in_group(others, -pairs.weight) & (others != own))
        rows = rows[np.argsort(-pairs.weight[rows], kind="stable")]
        table = self._table.select(["entity", "name", "records"]).take(others[rows])
        return table.append_column("weight", pa.array(pairs.weight[rows]))

    def _history(self, entity: int) -> pa.Table:
        about = (pc.field("entity") == entity) | (pc.field("previous_entity") == entity)
        coming = self.numbering.changes.filter(about)
        for name in ("time", "release"):
            coming = coming.add_column(0, name, pa.nulls(len(coming)))
        parts = [coming]
        with suppress(InputError):
            parts.insert(0, self._register.entity_history(entity))
        return pa.concat_tables(parts, promote_options="default")
