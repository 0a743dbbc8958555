"""Choosing kept pairs by weight, agreement pattern, field value and source."""

import numpy as np
import pyarrow.compute as pc
import pydantic

from cutline.arrays import Ints
from cutline.document import Document
from cutline.errors import InputError
from cutline.review.folding import fold, fold_text
from cutline.review.queue import Queue
from cutline.review.shown import Shown


class PairFilter(Document):
    """A pair passes when every part that is given holds."""

    low: float = -1e9
    high: float = 1e9
    """The weight is at least `low` and below `high`."""
    gammas: dict[str, int] = pydantic.Field(default_factory=dict)
    """The level of each named comparison; -1 is missing."""
    column: str = ""
    text: str = ""
    """Either record has this within its value in `column`, whatever the case and accents."""
    source: str = ""
    """Either record is from this source."""

    def rows(self, shown: Shown) -> Ints:
        """The rows of the run's pairs that pass, strongest first."""
        run = shown.run
        if self.low >= self.high:
            raise InputError("The lowest weight must be below the highest.")
        pairs, records = run.pairs, shown.records
        rows = np.arange(pairs.first_at(self.low), pairs.first_at(self.high))[::-1]
        for name, gamma in self.gammas.items():
            _require(name, list(pairs.gammas), "comparison")
            rows = rows[pairs.gammas[name][rows] == gamma]
        if self.source:
            names = [source.name for source in records.sources]
            _require(self.source, names, "source")
            sides = [records.source_of(side[rows]) for side in (pairs.left, pairs.right)]
            rows = rows[np.equal(sides, names.index(self.source)).any(axis=0)]
        if self.text.strip():
            _require(self.column, records.columns, "column")
            values = fold(records.table[self.column].combine_chunks())
            has = pc.match_substring(values, fold_text(self.text.strip()))
            has = np.asarray(pc.fill_null(has, False))
            rows = rows[has[pairs.left[rows]] | has[pairs.right[rows]]]
        return rows

    def queue(self, shown: Shown) -> Queue:
        # The queue's name goes in the ledger, so it must not repeat the value searched for.
        return Queue.of_rows(shown.run, self.rows(shown), "filter", "Filtered pairs")


def like(queue: Queue, left: int, right: int, leeway: int = 0) -> Ints:
    """The positions of the pairs whose levels are a given pair's in all but `leeway` comparisons.

    The most alike come first.
    """
    run = queue.run
    rows = run.rows_of(queue.left, queue.right)
    example = run.rows_of(np.array([left]), np.array([right]))[0]
    unlike = np.zeros(len(rows), np.int16)
    for gammas in run.pairs.gammas.values():
        unlike += (gammas[rows] != gammas[example]) | (rows < 0) | (example < 0)
    near = np.flatnonzero(unlike <= leeway)
    return near[np.argsort(unlike[near], kind="stable")]


def _require(name: str, known: list[str], what: str) -> None:
    if name not in known:
        raise InputError(f"This run has no {what} {name!r}. It has: {', '.join(known) or 'none'}.")
