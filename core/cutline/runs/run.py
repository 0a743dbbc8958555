"""A stored run. Its records, model and pairs are read when they are first asked for."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, cast

from cutline.runs.events import ModelAdopted, RunScored
from cutline.store.artifacts import Artifacts
from cutline.store.events import Event
from cutline.threads import Once

if TYPE_CHECKING:
    import pyarrow as pa

    from cutline.arrays import Floats, Ints
    from cutline.engine.entities.entities import Entities
    from cutline.engine.entities.verdicts import Verdicts
    from cutline.engine.model.doubts import ModelDoubt
    from cutline.engine.model.frequency_tables import FrequencyTables
    from cutline.engine.model.model import Model
    from cutline.engine.scoring.explain import Term
    from cutline.engine.scoring.index import PairIndex
    from cutline.engine.scoring.pairs import Pairs
    from cutline.engine.scoring.scorer import Scorer
    from cutline.records.record_map import RecordMap
    from cutline.records.records import Records
    from cutline.records.values import Values
    from cutline.runs.extracts import Extracts
    from cutline.spec.spec import Spec

T = TypeVar("T")


class Run:
    """One model applied to one snapshot of records. Several threads may use it at once."""

    def __init__(
        self,
        artifacts: Artifacts,
        extracts: Callable[[], Extracts],
        event: Event[RunScored],
        model_event: Event[ModelAdopted],
        **at_hand: object,
    ) -> None:
        """`at_hand` spares reading back the `records`, `pairs` or `scorer` that were just made."""
        self.event, self.model_event, self.scored = event, model_event, event.action
        self._artifacts, self._extracts = artifacts, extracts
        self._parts, self._mapping = Once[str, Any](), threading.Lock()
        self._parts.made.update(at_hand)
        self._maps: dict[str, RecordMap] = {}
        self._groupings: dict[object, Entities] = {}

    @property
    def id(self) -> str:
        return self.event.hash

    @property
    def suggested(self) -> float:
        return self.scored.suggested

    @property
    def model(self) -> Model:
        from cutline.engine.model.model import Model

        return self._part("model", lambda: self._artifacts.document(self.scored.model, Model))

    @property
    def spec(self) -> Spec:
        """The spec as it was chosen, before estimation filled in its blocking and corrections."""
        from cutline.spec.spec import Spec

        digest = self.model_event.action.spec
        return self._part("spec", lambda: self._artifacts.document(digest, Spec))

    @property
    def records(self) -> Records:
        return self._part("records", lambda: self._extracts().records(self.scored.records))

    def departed(self) -> Iterator[tuple[pa.Array, pa.Array]]:
        """The sources and ids of the records that each earlier update removed."""
        for _, numbers, records in self._extracts().departures(self.scored.records):
            yield records.source_names(numbers), records.ids

    def holds(self, records: Records) -> bool:
        """Whether these are the very records that `records` gave."""
        return self._parts.made.get("records") is records

    @property
    def pairs(self) -> Pairs:
        """The kept pairs, in rising order of weight."""
        return self._part("pairs", lambda: self._extracts().pairs(self.scored.pairs))

    @property
    def links_within(self) -> bool:
        """Whether two records of one source can be a pair."""
        return len(self.records.sources) == 1 or self.model.spec.within_sources

    @property
    def probability(self) -> Floats:
        """The model's match probability for each kept pair, whatever a matchkey says."""
        from cutline.engine.scoring.matchkeys import own_weights
        from cutline.engine.scoring.pairs import probability

        even = self.model.even_odds
        return self._part("chance", lambda: probability(own_weights(self.pairs) - even))

    @property
    def failures(self) -> tuple[ModelDoubt, ...]:
        """Why the run is unfit to use, if it is."""
        from cutline.runs.failures import find_failures

        return find_failures(self.model, self.pairs, self.scored.lost)

    @property
    def can_score(self) -> bool:
        """Whether the model can compare these records, which imported pairs may lack."""
        spec = self.model.spec
        return bool(spec.comparisons) and set(spec.columns) <= set(self.records.columns)

    @property
    def scorer(self) -> Scorer:
        return self._part("scorer", lambda: self.scorer_for(self.records))

    @property
    def values(self) -> Values:
        """The scorer's, without the cost of packing them if it has not been made."""
        from cutline.engine.scoring.scorer import values_for

        if "scorer" in self._parts.made:
            return self.scorer.values
        model, stored = self.model, self.frequencies
        return values_for(self.records, model.scored_spec, stored, by_lot=model.by_lot)

    @property
    def frequencies(self) -> FrequencyTables:
        """The tables that weighed the pairs. Where none were stored, they are counted now."""
        from cutline.engine.model.frequency_tables import FrequencyTables
        from cutline.engine.scoring.scorer import Scorer

        def read() -> FrequencyTables:
            if self.scored.frequencies is not None:
                return FrequencyTables(self._artifacts.table(self.scored.frequencies))
            scorer = Scorer(self.records, self.model)
            return FrequencyTables.of(scorer.weigher.adjustments, scorer.values)

        return self._part("frequencies", read)

    def scorer_for(
        self, records: Records, threads: int | None = None, model: Model | None = None
    ) -> Scorer:
        """Weighs any records as this run weighed its own: by its model and frequency tables."""
        from cutline.engine.scoring.scorer import Scorer, values_for
        from cutline.engine.scoring.touching import weighed_by

        model = model or self.model
        if records is self.records and self.scored.frequencies is None:
            return Scorer(records, model)
        values = values_for(records, model.scored_spec, self.frequencies, by_lot=model.by_lot)
        scorer = weighed_by(self.frequencies, model, values, threads)
        values.forget_derived()
        return scorer

    def map_from(self, snapshot: str) -> RecordMap:
        """Where the records of a stored snapshot are in this run. The last two maps are kept."""
        ends = snapshot, self.scored.records, self.records, self.model.spec.fields
        if snapshot == self.scored.records:
            return self._extracts().map(*ends)
        with self._mapping:
            found = self._maps.pop(snapshot, None) or self._extracts().map(*ends)
            self._maps = dict(list(self._maps.items())[-1:]) | {snapshot: found}
            return found

    def rows_of(self, left: Ints, right: Ints) -> Ints:
        """Each pair's row among the kept pairs, or -1. Either record may come first."""
        return self._index.rows_of(left, right)

    def rows_with(self, record: int) -> Ints:
        """The rows of a record's kept pairs, the lightest first."""
        return self._index.rows_with(record)

    def weigh(self, left: Ints, right: Ints) -> Pairs:
        """Any pairs, in the order given, with the weights that `explain` adds up to."""
        import numpy as np

        from cutline.engine.scoring.rivals import Rivalry

        pairs = self.scorer.score_pairs(np.minimum(left, right), np.maximum(left, right))
        if self.model.spec.has_rivals and not self.scored.imported:
            rivalry = self._part("rivalry", lambda: Rivalry(self.records, self.pairs, self.model))
            pairs = rivalry.added_to(pairs)
        rows = self.rows_of(left, right)
        pairs.weight[rows >= 0] = self.pairs.weight[rows[rows >= 0]]
        return pairs

    def explain(self, left: int, right: int) -> list[Term]:
        """The terms of a pair's weight. A pair that was not kept is scored now, if it can be."""
        import numpy as np

        from cutline.engine.scoring.explain import explain_imported, explain_scored

        sides = np.array([min(left, right)]), np.array([max(left, right)])
        rows = self.rows_of(*sides)
        if rows[0] < 0:
            return explain_scored(self.scorer, self.weigh(*sides)) if self.can_score else []
        if self.scored.imported:
            return explain_imported(self.model, self.pairs.take(rows))
        return explain_scored(self.scorer, self.pairs.take(rows))

    def entities(self, accept: float, verdicts: Verdicts | None = None) -> Entities:
        """The last few are kept, since figures, evidence and questions all group alike."""
        from cutline.engine.entities.grouping import find_entities

        given = (verdicts.keys.tobytes(), verdicts.is_match.tobytes()) if verdicts else ()
        held, key = self._groupings, (accept, given)
        found = held.get(key) or find_entities(
            self.records, self.model, self.pairs, accept, verdicts
        )
        others = [each for each in held.items() if each[0] != key]
        self._groupings = dict([*others[-2:], (key, found)])
        return found

    @property
    def _index(self) -> PairIndex:
        from cutline.engine.scoring.index import PairIndex

        return self._part("index", lambda: PairIndex(self.pairs))

    def _part(self, name: str, make: Callable[[], T]) -> T:
        return cast(T, self._parts.get(name, make))
