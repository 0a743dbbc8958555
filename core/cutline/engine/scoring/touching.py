"""Scoring only the candidates that touch some of the records."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints
from cutline.engine.blocking.blocks import Blocks, entry_blocks
from cutline.engine.blocking.candidates import Candidates
from cutline.engine.blocking.keys import Entries, rule_entries
from cutline.engine.scoring.chunks import Scored
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.scorer import Scorer
from cutline.progress import Progress, silent
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule


class TouchingScorer(Scorer):
    """As `scorer`, but it compares only the candidates that have a `touched` record.

    `standing` is what sifting the others would give.
    """

    def __init__(self, scorer: Scorer, touched: Bools, standing: Pairs) -> None:
        super().__init__(scorer.records, scorer.model, scorer.census, scorer.weigher)
        self._touched, self._standing = touched, standing

    def sift(
        self, floor: float, progress: Progress = silent, scheduler: str | None = None
    ) -> Scored:
        fresh = super().sift(floor, progress, scheduler)
        return Scored(Pairs.join([self._standing, fresh.pairs]), fresh.candidates)

    @cached_property
    def candidates(self) -> Candidates:
        spec, threads = self.model.spec, self.comparer.threads
        return Candidates(self.values, spec.blocking, spec.within_sources, threads, self._halves)

    def _halves(self, values: Values, rule: BlockingRule, within_sources: bool) -> list[Blocks]:
        """The pairs whose left record is touched, and those in which only the right one is."""
        left, right = rule_entries(values, rule)
        lefts, rights = (_only(side, self._marks(side)) for side in (left, right))
        partners = _sharing(right, lefts)
        others = partners if right is left else _sharing(left, rights)
        halves = (lefts, partners), (_only(others, ~self._marks(others)), rights)
        return [entry_blocks(self.records, *half, within_sources) for half in halves]

    def _marks(self, entries: Entries) -> Bools:
        return self._touched if entries.owners is None else self._touched[entries.owners]


def _sharing(entries: Entries, others: Entries) -> Entries:
    codes = pa.array(others.codes[others.codes >= 0])
    return _only(entries, np.asarray(pc.is_in(entries.codes, codes)))


def _only(entries: Entries, wanted: Bools) -> Entries:
    rows: Ints = np.flatnonzero(wanted)
    return Entries(entries.codes[rows], rows if entries.owners is None else entries.owners[rows])
