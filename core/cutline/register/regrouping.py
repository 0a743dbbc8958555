"""A result after updates, which takes from the last release the entities that they left alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cutline.arrays import Ints
from cutline.engine.entities.components import Grounds, disturbed
from cutline.engine.entities.entities import Entities
from cutline.engine.entities.grouping import find_entities, near_pairs
from cutline.register.ids import labels_of
from cutline.register.numbering import NumberedResult
from cutline.register.register import Register
from cutline.review.result import Result
from cutline.review.review import Review
from cutline.runs.run import Run


@dataclass(frozen=True, eq=False)
class RegroupedResult(Result):
    """Its entities are those of any `Result`, whatever its threshold and verdicts."""

    released: NumberedResult
    back: Ints
    """Each record's number in the release, or -1 if it or its pairs may have changed."""

    @cached_property
    def entities(self) -> Entities:
        run, accept, released = self.run, self.accept, self.released
        if accept != released.accept:
            return run.entities(accept, self.verdicts)
        then, now = (Grounds(r.run.records, r.run.pairs, r.verdicts) for r in (released, self))
        again = disturbed(run.model, accept, then, now, self.back)
        near = near_pairs(run.model, run.pairs, accept)
        pairs = near.take(np.flatnonzero(again[near.left]))
        fresh = find_entities(run.records, run.model, pairs, accept, self.verdicts).labels
        known = released.ids[self.back] + len(fresh)
        return Entities(labels_of(np.where(again, fresh, known)))


def result_at(review: Review, run: Run, accept: float, until: int) -> Result:
    """With the decisions up to an event. It builds on the last release if only updates followed."""
    register = Register(review.store, review.runs)
    release, back = next(reversed(register.history()), None), None
    if release and release.action.entities and not register.erasure_of(release):
        back = review.runs.extracts.untouched(release.action.run, run.event.sequence)
    if release and back is not None:
        base = register.run_of(release)
        # The review keeps its state for one run, so the current one is asked for last.
        stood = review.verdicts(base, register.made_at(release))
        threshold, ids = register.manifest(release).accept, register.ids_of(release)
        released = NumberedResult(base, threshold, stood, release.action.approval, ids)
        return RegroupedResult(run, accept, review.verdicts(run, until), None, released, back)
    return Result(run, accept, review.verdicts(run, until), None)
