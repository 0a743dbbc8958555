"""Linking with no project: tables in, frames out, and nothing written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from cutline.engine.entities.entities import Entities, links
from cutline.engine.entities.grouping import find_entities
from cutline.engine.model.model import Model
from cutline.progress import Progress, silent
from cutline.records.read import Sources
from cutline.runs.failures import find_failures
from cutline.runs.job import LinkJob
from cutline.runs.linking import Outcome
from cutline.runs.tables import entities_table, links_table, pairs_table
from cutline.thresholds import Thresholds


def link(
    records: Sources, *more: Sources, progress: Progress = silent, **choices: Any
) -> "Linkage":
    """Deduplicate one frame, table or file, or link several. A mapping names the sources.

    The choices are those of `cutline link`: `id`, `ignore`, `one_to_one`, `many_to_one`,
    `many_to_many`, `matchkeys`, `spec`, `options` and `threads`.
    """
    sources: Any = [records, *more] if more else records
    outcome = LinkJob(sources, **choices).score(progress=progress)
    id_type = _id_type(sources, outcome.scorer.records.id_column)
    return Linkage(outcome, outcome.scorer.model.suggested, id_type)


@dataclass(frozen=True, eq=False, repr=False)
class Linkage:
    """The result at one threshold. Nobody has reviewed or approved it."""

    _outcome: Outcome
    threshold: float
    _id_type: Any

    def at(self, threshold: float) -> "Linkage":
        """The same pairs, accepted from another weight."""
        return replace(self, threshold=Thresholds.of(threshold).accept)

    @property
    def model(self) -> Model:
        return self._outcome.scorer.model

    @property
    def notes(self) -> tuple[str, ...]:
        """Any failure, what is doubtful about the fit, then how the records were read."""
        failures = find_failures(self.model, self._outcome.pairs, self._outcome.lost)
        said = dict.fromkeys(map(str, (*failures, *self.model.doubts)))
        return (*said, *self._outcome.notes)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every kept pair with its weight and levels, the heaviest first."""
        outcome = self._outcome
        return self._frame(pairs_table(outcome.scorer.records, self.model, outcome.pairs))

    @cached_property
    def links(self) -> pd.DataFrame:
        """The accepted pairs that lie inside one entity."""
        records, pairs = self._outcome.scorer.records, self._outcome.pairs
        found = links(pairs, self.threshold, self._grouped)
        return self._frame(links_table(records, self.model, pairs, found))

    @cached_property
    def entities(self) -> pd.DataFrame:
        """Every record once, with the number of its entity."""
        return self._frame(entities_table(self._outcome.scorer.records, self._grouped.labels + 1))

    def __repr__(self) -> str:
        records, entities = self._outcome.scorer.records, len(self._grouped.sizes)
        return (
            f"<Linkage of {records.describe()}: {entities:,} entities at {self.threshold:g} bits>"
        )

    @cached_property
    def _grouped(self) -> Entities:
        outcome = self._outcome
        return find_entities(outcome.scorer.records, self.model, outcome.pairs, self.threshold)

    def _frame(self, table: pa.Table) -> pd.DataFrame:
        frame: pd.DataFrame = table.to_pandas()
        ids = [name for name in ("id", "id_l", "id_r") if name in frame]
        return frame.astype(dict.fromkeys(ids, self._id_type)) if self._id_type else frame


def _id_type(sources: Any, column: str | None) -> Any:
    """The type of ids that came as numbers, so that the results merge with the caller's frames."""
    if isinstance(sources, Mapping):
        sources = list(sources.values())
    types: set[Any] = set()
    for source in sources if isinstance(sources, Sequence) else [sources]:
        if not isinstance(source, pd.DataFrame):
            return None
        if column in source.index.names and column is not None:
            types.add(source.index.get_level_values(column).dtype)
        else:
            types.add(source[column].dtype if column in source else None)
    shared = types.pop() if len(types) == 1 else None
    return shared if shared is not None and shared.kind in "iuf" else None
