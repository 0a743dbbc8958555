"""The result that a sample can judge: that of the decisions which stood at its draw.

Where entities are large and the sample is dense, its own verdicts mend a good part of that result.
The baseline then obeys them, and each sampled pair is judged by the entities that are formed
without its own verdict. That is Good and Turing's leave-one-out estimate of the errors that remain.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.engine.entities.entities import Entities
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.pairs import pair_keys
from cutline.quality.moves import Known, Moves
from cutline.quality.opinions import sure
from cutline.quality.sample import Sample
from cutline.quality.spread import spread
from cutline.review.log import MATCH
from cutline.review.review import Review
from cutline.runs.run import Run

_FOLDS = 6
_FEW = 0.005
"""The sample's verdicts may move this share of the links before leaving them out is worth it."""


@dataclass(frozen=True, eq=False)
class Baseline:
    entities: Entities
    held_out: Bools | None = None
    """If the entities obey the sample: whether each label is inside one without its own verdict."""
    falsely_joined: float = 0.0
    """At most so many pairs follow the sample's slips into an entity, beside those judged."""
    falsely_parted: float = 0.0

    @classmethod
    def of(cls, run: Run, accept: float, stood: Verdicts, sample: Sample) -> "Baseline":
        plain, labels = run.entities(accept, stood), sample.labels
        used = (labels.rows < sample.design.kept) & sure(labels.verdicts)
        left, right = run.pairs.left[labels.rows[used]], run.pairs.right[labels.rows[used]]
        keys, verdicts = pair_keys(left, right), labels.verdicts[used]
        obedient = run.entities(accept, overruled(stood, keys, verdicts))
        moves, known = Moves.between(run, plain, obedient), Known(keys, verdicts)
        agrees, is_match = plain.together(left, right) == (verdicts == MATCH), verdicts == MATCH
        slips = sample.evidence.slips_among
        joining, parting = keys[~agrees & is_match], keys[~agrees & ~is_match]
        joined = spread(run, obedient, plain, joining, slips(~moves.baseline, matches=False))
        parted = spread(run, plain, obedient, parting, slips(moves.baseline, matches=True))
        if (~known.label(np.append(moves.added, moves.removed))[0]).sum() <= _FEW * moves.links:
            return cls(plain, None, joined, parted)
        # An entity's verdicts go to different folds, so each is nearly the only one left out.
        home = np.minimum(plain.labels[left], plain.labels[right])
        fold, inside = np.argsort(np.lexsort((agrees, home))) % _FOLDS, np.zeros(len(keys), bool)
        for out in (fold == number for number in range(_FOLDS)):
            entities = run.entities(accept, overruled(stood, keys[~out], verdicts[~out]))
            inside[out] = entities.together(left[out], right[out])
        kept, held_out = labels.rows < sample.design.kept, np.zeros(len(used), bool)
        rows = labels.rows[kept]
        held_out[kept] = obedient.together(run.pairs.left[rows], run.pairs.right[rows])
        held_out[used] = inside
        return cls(obedient, held_out, joined, parted)


def overruled(earlier: Verdicts, keys: Ints, verdicts: Ints) -> Verdicts:
    """Earlier verdicts, with later ones in the place of any on the same pair."""
    later = Verdicts.of(keys, verdicts == MATCH).take(sure(verdicts))
    return earlier.take(~np.isin(earlier.keys, keys)).joined(later)


class Baselines:
    """`drawn` is the event of a draw, or None for the present."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._past = lru_cache(maxsize=2)(self._stood)
        self._judged = lru_cache(maxsize=2)(Baseline.of)
        self._grouped = lru_cache(maxsize=2)(Run.entities)

    def verdicts(self, run: Run, drawn: int | None) -> Verdicts:
        if drawn is None:
            return self._review.verdicts(run)
        return self._past(run, drawn, self._review.log().last_undo)

    def entities(self, run: Run, accept: float, drawn: int | None) -> Entities:
        return self._grouped(run, accept, self.verdicts(run, drawn))

    def for_sample(self, run: Run, accept: float, drawn: int | None, sample: Sample) -> Baseline:
        return self._judged(run, accept, self.verdicts(run, drawn), sample)

    def _stood(self, run: Run, drawn: int, _last_undo: int) -> Verdicts:
        """Less those that have been undone since, which no result will hold."""
        stood, state = self._review.verdicts(run, drawn), self._review.state(run)
        remain = state.key[(state.log.sequence < drawn) & ~state.log.undone]
        return stood.take(np.isin(stood.keys, remain))
