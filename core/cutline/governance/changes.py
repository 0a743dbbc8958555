"""The links that new thresholds, or a new model, would gain and lose."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.pairs import Pairs, pair_keys
from cutline.runs.run import Run


@dataclass(frozen=True, eq=False)
class Cut:
    """A run and the weight from which its pairs are accepted."""

    run: Run
    accept: float

    @property
    def accepted(self) -> Pairs:
        return self.run.pairs.take(slice(self.run.pairs.first_at(self.accept), None))


@dataclass(frozen=True, eq=False)
class Changes:
    """Pairs by the new run's record numbers. A pair that it did not keep weighs NaN."""

    gained: Pairs
    lost: Pairs


def changes(old: Cut | None, new: Cut, verdicts: Verdicts) -> Changes:
    """A decided pair is in neither set, because a decision outranks any threshold."""
    pairs = new.run.pairs
    row = pairs.first_at(new.accept)
    if old is None or old.run is new.run:
        old_row = len(pairs) if old is None else pairs.first_at(old.accept)
        gained, lost = pairs.take(slice(row, old_row)), pairs.take(slice(old_row, row))
    else:
        before, after = _renumbered(old, new.run), new.accepted
        before_keys = pair_keys(before.left, before.right)
        after_keys = pair_keys(after.left, after.right)
        gained = after.take(np.flatnonzero(~np.isin(after_keys, before_keys)))
        gone = before.take(np.flatnonzero(~np.isin(before_keys, after_keys)))
        lost = Pairs(gone.left, gone.right, _weights(new.run, gone.left, gone.right))
    decided = pair_keys(verdicts.left, verdicts.right)

    def undecided(part: Pairs) -> Pairs:
        return part.take(np.flatnonzero(~np.isin(pair_keys(part.left, part.right), decided)))

    return Changes(undecided(gained), undecided(lost))


def _renumbered(cut: Cut, run: Run) -> Pairs:
    """The accepted pairs whose records are both still in `run`."""
    accepted, numbers = cut.accepted, run.map_from(cut.run.scored.records).forward
    left, right = numbers[accepted.left], numbers[accepted.right]
    both = (left >= 0) & (right >= 0)
    return Pairs(
        np.minimum(left, right)[both], np.maximum(left, right)[both], accepted.weight[both]
    )


def _weights(run: Run, left: Ints, right: Ints) -> Floats:
    rows = run.rows_of(left, right)
    weights = np.full(len(rows), np.nan)
    weights[rows >= 0] = run.pairs.weight[rows[rows >= 0]]
    return weights
