"""Each reviewer's progress, pace and agreement, and when the assigned work will be done."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from cutline.review.agreement import Work, work
from cutline.review.queue import Queue
from cutline.runs.run import Run
from cutline.supervision.known import Score, scores
from cutline.supervision.supervision import Supervision

_SHORTEST = timedelta(minutes=10)
"""A rate over less time than this would promise too much."""


@dataclass(frozen=True)
class ReviewerProgress:
    name: str
    work: Work | None
    """None for somebody who has not started."""
    score: Score | None
    assigned: int
    left: int
    finish: datetime | None
    """At their rate since the work was assigned, nights included. None if there is no telling."""


def team_progress(
    supervision: Supervision, run: Run, named: Callable[[str], Queue]
) -> list[ReviewerProgress]:
    """A row for every analyst, assignee and outside reviewer."""
    review, now = supervision.review, supervision.review.store.now()
    state, assignments = review.state(run), supervision.assignments()
    assigned, left = Counter[str](), Counter[str]()
    for name in assignments:
        for share, part in supervision.shares(named(name)).items():
            assigned[share.name] += len(part)
            left[share.name] += part.waiting(state)
    done = {each.reviewer.claimed or review.name_of(each.reviewer): each for each in work(state)}
    checked = {score.name: score for score in scores(review.store)}
    since = min((event.time for event in assignments.values()), default=now)
    first = min((event.sequence for event in assignments.values()), default=state.log.version)

    def finish(name: str) -> datetime | None:
        if not left[name] or name not in done:
            return None
        given = int((state.log.by(done[name].reviewer) & (state.log.sequence > first)).sum())
        return now + max(now - since, _SHORTEST) * (left[name] / given) if given else None

    names = dict.fromkeys([*supervision.analysts().values(), *assigned, *done])
    return [
        ReviewerProgress(n, done.get(n), checked.get(n), assigned[n], left[n], finish(n))
        for n in names
    ]


def forecast(rows: list[ReviewerProgress]) -> tuple[datetime | None, list[str]]:
    """When the last share will be done, and who must start before that can be known."""
    idle = [row.name for row in rows if row.left and row.finish is None]
    return max((row.finish for row in rows if row.finish), default=None), idle
