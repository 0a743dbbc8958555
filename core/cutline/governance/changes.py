"""The links that one result gains and loses against another: the size of a change, everywhere."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.engine.scoring.pairs import Pairs, pair_keys, sides
from cutline.review.result import Result
from cutline.runs.run import Run


@dataclass(frozen=True, eq=False)
class Changes:
    """Links by the new run's record numbers. One that it did not keep weighs NaN."""

    gained: Pairs
    lost: Pairs


def changes(old: Result | None, new: Result) -> Changes:
    """After decisions and grouping. A link whose record has gone is not counted as lost."""
    before = np.empty(0, np.int64) if old is None else _keys(old, new.run)
    after = _keys(new, new.run)

    def pairs(keys: Ints) -> Pairs:
        left, right = sides(keys)
        return Pairs(left, right, new.run.pairs.weights_at(new.run.rows_of(left, right)))

    return Changes(pairs(after[~np.isin(after, before)]), pairs(before[~np.isin(before, after)]))


def _keys(result: Result, run: Run) -> Ints:
    """The links whose records are both in `run`, the lightest first."""
    numbers = run.map_from(result.run.scored.records).forward
    left, right = numbers[result.links.left[::-1]], numbers[result.links.right[::-1]]
    return pair_keys(left, right)[(left >= 0) & (right >= 0)]
