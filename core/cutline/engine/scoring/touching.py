"""Scoring only the candidates that touch some of the records.

Of the whole snapshot only the blocking keys are made. The records that share a block with a touched
one then make a small snapshot, and only that is prepared for comparing.
"""

from dataclasses import replace

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.blocking.blocks import Blocks, entry_blocks
from cutline.engine.blocking.candidates import Candidates
from cutline.engine.blocking.keys import Entries, rule_entries
from cutline.engine.compare.comparer import Comparer
from cutline.engine.model.census import Census
from cutline.engine.model.frequency import find_adjustments
from cutline.engine.model.frequency_tables import FrequencyTables
from cutline.engine.model.model import Model
from cutline.engine.scoring.chunks import Scored
from cutline.engine.scoring.scorer import Scorer
from cutline.engine.scoring.weigh import Weigher
from cutline.progress import Progress
from cutline.records.columns import Column
from cutline.records.fields import Field, Key
from cutline.records.values import Values
from cutline.spec.blocking import BlockingRule
from cutline.threads import in_order

_MARKS = (1 << 22) - 1


def weighed_by(
    stored: FrequencyTables, model: Model, values: Values, threads: int | None = None
) -> Scorer:
    """A scorer of any values, by an earlier run's frequency tables."""
    comparer = Comparer(values, model.scored_spec.comparisons, threads)
    census = Census(comparer, model.spec.seed, model.spec.within_sources)
    weigher = Weigher(model, find_adjustments(model, census, stored))
    return Scorer(values.records, model, census, weigher)


def sift_touching(
    values: Values,
    touched: Bools,
    model: Model,
    stored: FrequencyTables,
    threads: int | None,
    progress: Progress,
) -> Scored:
    """As `Scorer.sift`, for the candidates that have a `touched` record."""
    spec, near = model.spec, np.zeros(len(touched), bool)
    rules = spec.blocking or (BlockingRule(),)
    values.prepare([key for rule in rules for key in rule.keys + rule.others], threads)
    found = in_order(lambda r: _halves(values, r, touched, spec.within_sources), rules, threads)
    halves = dict(zip(rules, found, strict=True))
    for blocks in (blocks for both in halves.values() for blocks in both):
        near[blocks.lefts] = near[blocks.members] = True
    numbers, places = np.flatnonzero(near).astype(np.int32), np.cumsum(near, dtype=np.int32) - 1

    def renumbered(_values: Values, rule: BlockingRule, _within: bool) -> list[Blocks]:
        return [replace(b, members=places[b.members], lefts=places[b.lefts]) for b in halves[rule]]

    scorer = weighed_by(
        stored, model, _PartValues(values, numbers, model.scored_spec.fields), threads
    )
    scorer.candidates = Candidates(scorer.values, rules, spec.within_sources, threads, renumbered)
    done = scorer.sift(spec.floor - model.unrivalled_bits, progress)
    pairs = replace(done.pairs, left=numbers[done.pairs.left], right=numbers[done.pairs.right])
    return Scored(pairs, done.candidates)


class _PartValues(Values):
    """Some records of a snapshot, cleaned as they are in the whole."""

    def __init__(self, whole: Values, numbers: Ints, fields: tuple[Field, ...]) -> None:
        super().__init__(whole.records.take(numbers), fields)
        self._whole, self._numbers, self.rarities = whole, numbers, whole.rarities

    def column(self, key: Key) -> Column:
        field = self.field(key.field)
        # The order of dates and the decimal mark are told from all of a column's values.
        by_all = field.otherwise or field.kind in ("date", "number")
        if by_all and not key.steps and key not in self._columns:
            whole = self._whole.column(key)
            self._columns[key] = whole.with_codes(whole.codes[self._numbers])
        return super().column(key)


def _halves(values: Values, rule: BlockingRule, touched: Bools, within: bool) -> list[Blocks]:
    """The pairs whose left record is touched, and those in which only the right one is."""

    def marks(entries: Entries) -> Bools:
        return touched if entries.owners is None else touched[entries.owners]

    left, right = rule_entries(values, rule)
    lefts, rights = (_only(side, marks(side)) for side in (left, right))
    partners = _sharing(right, lefts)
    others = partners if right is left else _sharing(left, rights)
    halves = (lefts, partners), (_only(others, ~marks(others)), rights)
    return [entry_blocks(values.records, *half, within) for half in halves]


def _sharing(entries: Entries, others: Entries) -> Entries:
    """Those with a code of the `others`, and a few whose codes only end alike."""
    marked = np.zeros(_MARKS + 1, bool)
    marked[others.codes[others.codes >= 0] & _MARKS] = True
    return _only(entries, marked[entries.codes & _MARKS])


def _only(entries: Entries, wanted: Bools) -> Entries:
    rows: Ints = np.flatnonzero(wanted)
    return Entries(entries.codes[rows], rows if entries.owners is None else entries.owners[rows])
