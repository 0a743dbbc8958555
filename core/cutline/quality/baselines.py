"""A run's entities under the decisions that stood when some evidence was drawn."""

from functools import lru_cache

import numpy as np

from cutline.engine.entities.entities import Entities
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.pairs import pair_keys
from cutline.review.review import Review
from cutline.runs.run import Run


class Baselines:
    """`drawn` is the event of a draw, or None for the present."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._past = lru_cache(maxsize=2)(self._stood)
        self._grouped = lru_cache(maxsize=2)(self._group)

    def verdicts(self, run: Run, drawn: int | None) -> Verdicts:
        if drawn is None:
            return self._review.verdicts(run)
        return self._past(run, drawn, self._review.log().last_undo)

    def entities(self, run: Run, accept: float, drawn: int | None) -> Entities:
        return self._grouped(run, accept, self.verdicts(run, drawn))

    def _stood(self, run: Run, drawn: int, _last_undo: int) -> Verdicts:
        """Less those that have been undone since, which no result will hold."""
        stood, state = self._review.verdicts(run, drawn), self._review.state(run)
        remain = state.key[(state.log.sequence < drawn) & ~state.log.undone]
        keep = np.isin(pair_keys(stood.left, stood.right), remain)
        return Verdicts(stood.left[keep], stood.right[keep], stood.is_match[keep])

    def _group(self, run: Run, accept: float, verdicts: Verdicts) -> Entities:
        return run.entities(accept, verdicts)
