"""The part of a run that drift is measured on. Its size does not grow with the run's."""

from dataclasses import dataclass

import numpy as np

from cutline.arrays import Bools, Floats, Ints, marked
from cutline.engine.entities.grouping import find_entities
from cutline.engine.scoring.pairs import Pairs
from cutline.engine.scoring.weigh import weigh_gammas
from cutline.records.values import Values
from cutline.runs.run import Run

LARGEST_UNIT = 25
"""Drift can chain many records into one entity, which as one unit would pass for noise."""
MOST_RECORDS = 60_000
"""About so many of the least source. Every source has the same chance."""


@dataclass(frozen=True, eq=False)
class ExtractSample:
    """A random choice of a run's records, in which linked ones come together."""

    run: Run
    values: Values
    units: Ints
    """Each record's entity, or part of a large one."""
    pairs: Pairs
    """Those with a record in the sample, by its numbers. The other may be -1."""

    @classmethod
    def of(cls, run: Run) -> "ExtractSample":
        chosen, model = _chosen(run), run.model
        places = np.full(len(run.records), -1, np.int32)
        places[chosen] = np.arange(len(chosen))
        left, right = places[run.pairs.left], places[run.pairs.right]
        placed = Pairs(left, right, run.pairs.weight, run.pairs.gammas)
        pairs = placed.take(np.flatnonzero((left & right) >= 0))
        inside = pairs.take(np.flatnonzero((pairs.left | pairs.right) >= 0))
        records = run.records if len(chosen) == len(places) else run.records.take(chosen)
        units = _parted(find_entities(records, model, inside, model.even_odds).labels)
        return cls(run, Values(records, model.spec.fields), units, pairs)

    @property
    def share(self) -> float:
        return len(self.units) / len(self.run.records)

    def weights(self) -> Floats:
        """Without frequency adjustments, which grow with the size of a file."""
        # Imported weights may have moved for reasons that their gammas do not show.
        if self.run.scored.imported:
            return self.pairs.weight
        return weigh_gammas(self.run.model, self.pairs.gammas)

    def touched(self, rows: Ints) -> Bools:
        """The sample's records that are in these pairs."""
        return marked(len(self.units) + 1, self.pairs.left[rows], self.pairs.right[rows])[:-1]

    def rows(self, source: int) -> slice:
        starts = self.values.records.starts
        return slice(starts[source], starts[source + 1])


def _chosen(run: Run) -> Ints:
    """Each record shares the luck of the earliest that its links lead back to."""
    size, pairs = len(run.records), run.pairs
    share = MOST_RECORDS / min(source.size or 1 for source in run.records.sources)
    linked = slice(pairs.first_at(run.model.even_odds), None)
    earliest = np.arange(size, dtype=pairs.left.dtype)
    np.minimum.at(earliest, pairs.right[linked], pairs.left[linked])
    lucky = np.random.default_rng(0).random(size, np.float32) < share
    return np.flatnonzero(lucky[earliest[earliest]])


def _parted(labels: Ints) -> Ints:
    units = labels.astype(np.int64)
    large = np.flatnonzero(np.bincount(units)[units] > LARGEST_UNIT)
    large = large[np.argsort(units[large], kind="stable")]
    rank = np.arange(len(large)) - np.searchsorted(units[large], units[large])
    units[large] = units.max() + np.cumsum(rank % LARGEST_UNIT == 0)
    return units
