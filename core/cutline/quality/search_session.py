"""One reviewer working through a clerical search, a record at a time."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Ints
from cutline.errors import InputError
from cutline.quality.quality import Quality
from cutline.quality.searching import QUEUE
from cutline.review.claims import MINUTES, Taken
from cutline.review.events import Verdict
from cutline.review.log import MATCH
from cutline.review.review import Review
from cutline.runs.run import Run


@dataclass(frozen=True, eq=False)
class SearchQuestion:
    """A drawn record, and the candidates that await a verdict."""

    run: Run
    record: int
    candidates: Ints
    """In the order of the files, which shows nothing of the model."""
    found: int
    """The matches that earlier rounds found for it."""


class SearchSession:
    """Call its methods off the window's thread, one at a time."""

    def __init__(self, quality: Quality, review: Review) -> None:
        self._quality, self._review = quality, review
        self._answers: list[int] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._answers)

    def question(self) -> SearchQuestion | None:
        """The first unfinished record that no colleague holds. It is claimed for this reviewer."""
        if (search := self._quality.search()) is None:
            return None
        run, claims, owner = search.run, self._review.claims, search.candidates.owner
        held = owner[search.open & np.isin(search.keys, claims.others(run))]
        for place in np.setdiff1d(search.waiting, held).tolist():
            record, rows = int(search.picks[place]), search.open & (owner == place)
            others = np.sort(search.candidates.other[rows])
            with suppress(Taken):
                if not np.isin(search.keys[rows], claims.mine(run)).all():
                    claims.take(run, np.full(len(others), record), others, lambda: True, MINUTES)
                found = (search.opinions.final == MATCH) & (owner == place)
                return SearchQuestion(run, record, others, int(found.sum()))
        claims.release(run)
        return None

    def answer(self, question: SearchQuestion, others: Ints, verdicts: Sequence[Verdict]) -> None:
        """Record a verdict on each candidate, and on any record that the reviewer looked up."""
        if not np.isin(question.candidates, others).all():
            raise InputError("Give a verdict on every candidate.")
        record = np.full(len(others), question.record)
        event = self._review.decide(
            question.run, record, others, verdicts, how="entity", queue=QUEUE
        )
        self._answers.append(event.sequence)

    def undo(self) -> None:
        """Take back this session's last answer, so that its record comes up again."""
        if not self._answers:
            raise InputError("There is nothing to undo here. History has your earlier decisions.")
        self._review.undo(self._answers.pop())
