"""What has been said of a pair already, and what has changed in its records since."""

from dataclasses import dataclass

import numpy as np

from cutline.records.record_map import same_values
from cutline.review.differences import one_line
from cutline.review.events import ReviewOpened
from cutline.review.log import VERDICTS
from cutline.review.review import Review
from cutline.review.shown import Shown
from cutline.runs.run import Run


@dataclass(frozen=True)
class ValueChange:
    record: int
    column: str
    before: str | None
    now: str | None


@dataclass(frozen=True)
class Lapse:
    """The last verdict on a pair, which no longer stands because a record changed."""

    verdict: str
    changes: list[ValueChange]


def given_verdicts(review: Review, run: Run, left: int, right: int) -> list[str]:
    """`Ann: match (twins)`, for each live verdict on a pair."""
    if len(rows := review.state(run).rows_on(left, right)):
        rows = review.sealed(run).others(rows)
    return [_said(review, row) for row in rows.tolist()]


def lapse(review: Review, shown: Shown, left: int, right: int) -> Lapse | None:
    state, records = review.state(shown.run), shown.records
    on_pair = (state.left == min(left, right)) & (state.right == max(left, right))
    rows = np.flatnonzero(on_pair & ~state.intact & ~state.log.undone)
    if not len(rows) or not len(rows := review.sealed(shown.run).others(rows)):
        return None
    opened = state.log.table["opened"][rows[-1]].as_py()
    event = review.store.events(ReviewOpened, after=opened - 1)[0]
    moved, changes = shown.run.map_from(event.action.records), []
    for record in (left, right):
        then = int(moved.backward[record])
        for name in (name for name in shown.columns if then >= 0 and name in moved.old.columns):
            both = moved.old.table[name].slice(then, 1), records.table[name].slice(record, 1)
            if not same_values(*both)[0]:
                before, now = (side[0].as_py() for side in both)
                changes.append(
                    ValueChange(record, name, before and one_line(before), now and one_line(now))
                )
    return Lapse(_said(review, int(rows[-1])), changes)


def _said(review: Review, row: int) -> str:
    log = review.log()
    name, comment = (
        review.name_of(log.reviewers[log.reviewer[row]]),
        review.comments.of(log, np.array([row]))[0],
    )
    return f"{name}: {VERDICTS[log.verdict[row]]}" + f" ({comment})" * bool(comment.as_py())
