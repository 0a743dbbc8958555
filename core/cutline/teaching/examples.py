"""The verdicts that a model may learn from."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from cutline.arrays import Bools, Ints, firsts
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.learning.pool import sides
from cutline.review.log import BULK, MATCH, NON_MATCH, UNSURE, Reviewer
from cutline.review.review import Review
from cutline.review.state import ReviewState
from cutline.runs.events import Teacher
from cutline.runs.run import Run
from cutline.teaching.queue import QUEUE

MOST = 2000
"""Past this many, the Teach queue's verdicts and then the latest are used."""


@dataclass(frozen=True, eq=False)
class Examples:
    """Pairs that stand as matches or non-matches, in the order in which they were last judged."""

    verdicts: Verdicts
    keys: Ints
    teachers: tuple[Teacher, ...]
    unconfirmed: Bools
    """Looked at only once, or twice with opposite verdicts."""

    @classmethod
    def of(cls, state: ReviewState, evidence: Ints) -> "Examples":
        """Never the pairs that are `evidence`, and never a bulk verdict, which nobody read."""
        log = state.log
        rows = np.flatnonzero(state.live & (log.how != BULK) & (log.verdict <= MATCH))
        rows = rows[state.outcome(state.left[rows], state.right[rows]) == log.verdict[rows]]
        rows = rows[~np.isin(state.key[rows], evidence)][::-1]
        last = rows[firsts(state.key[rows])]
        if len(last) > MOST:
            taught = [pc.equal(log.table[name].take(last), QUEUE) for name in ("queue", "asked")]
            others = ~np.asarray(pc.fill_null(pc.or_kleene(*taught), False))
            last = last[np.argsort(others, kind="stable")[:MOST]]
        last = np.sort(last)
        keys = state.key[last]
        counts = Counter(log.reviewer[rows[np.isin(state.key[rows], keys)]].tolist())
        teachers = (Teacher(**vars(log.reviewers[r]), verdicts=n) for r, n in counts.most_common())
        verdicts = Verdicts(*sides(keys), log.verdict[last] == MATCH)
        return cls(verdicts, keys, tuple(teachers), _unconfirmed(state, keys))

    def __len__(self) -> int:
        return len(self.keys)

    def before(self, latest: int) -> Verdicts:
        """Without so many of the latest."""
        given = self.verdicts
        return Verdicts(given.left[:-latest], given.right[:-latest], given.is_match[:-latest])


def _unconfirmed(state: ReviewState, keys: Ints) -> Bools:
    log = state.log
    rows = state.intact & ~log.undone & (log.how != BULK) & np.isin(state.key, keys)
    looks = Counter(zip(state.key[rows].tolist(), log.verdict[rows].tolist(), strict=True))
    said = [
        [looks[key, verdict] for verdict in (NON_MATCH, MATCH, UNSURE)] for key in keys.tolist()
    ]
    return np.array([max(no, yes) == 1 and not unsure for no, yes, unsure in said], bool)


def teachers_of(review: Review, run: Run) -> list[tuple[str, int]]:
    """The name of each reviewer whom a run's model learned from, and how many verdicts."""
    earlier = [e.action for e in review.runs.models() if e.sequence <= run.model_event.sequence]
    # A version that only edits a learned model names nobody, and one that returns to it is a copy.
    taught = sorted((v for v in earlier if v.taught_by), key=lambda v: v.model == run.scored.model)
    teachers = taught[-1].taught_by if taught and run.model.learned else ()
    return [(review.name_of(Reviewer(each.key, each.claimed)), each.verdicts) for each in teachers]
