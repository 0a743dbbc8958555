"""Recording verdicts that were given outside the project, and seeing first what they would do."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cutline.access.access import Access
from cutline.review.answers import Answers
from cutline.review.events import Decided
from cutline.review.log import UNNAMED, VERDICTS
from cutline.review.quotes import Quotes
from cutline.review.snapshots import carried
from cutline.review.state import ReviewState
from cutline.runs.run import Run
from cutline.store.events import Event

if TYPE_CHECKING:
    from cutline.review.review import Review


def not_held(review: Review, answers: Answers, *, dry_run: bool = False) -> Answers:
    """The last answer of each reviewer to each pair, unless it stands already.

    A copy of a signed verdict is held too, or it would pass as a second opinion. A dry run
    does not tell whether it copies a sealed one.
    """
    state = (review.visible if dry_run else review.state)(answers.run)
    log, live = state.log, np.flatnonzero(state.live)
    names = [review.store.name_of(who.key) if who.key else who.claimed for who in log.reviewers]
    columns = (column[live].tolist() for column in (state.key, log.reviewer, log.verdict))
    held = {
        (key, names[who] or UNNAMED, VERDICTS[verdict])
        for key, who, verdict in zip(*columns, strict=True)
        if key not in answers.awaited
    }
    people = (name or UNNAMED for name in answers.reviewers)
    given = zip(answers.keys.tolist(), people, strict=True)
    last = {subject: row for row, subject in enumerate(given)}
    return answers.take(
        [row for subject, row in last.items() if (*subject, answers.verdicts[row]) not in held]
    )


def record_import(review: Review, answers: Answers) -> Event[Decided] | None:
    """Record all the answers as one event, if there are any. Comments lose their quotes."""
    if not len(answers):
        return None
    run, sides = answers.run, (answers.left, answers.right)
    pairs = review.snapshots.verdicts(run, *sides, answers.verdicts, answers.reviewers)
    comments = unquoted(review, answers)
    opened = review.snapshots.open(run)
    action = Decided(
        opened=opened,
        pairs=pairs,
        how="imported",
        queue=answers.file,
        asked=answers.asked,
        adjudicates=answers.adjudicates,
        comments=review.comments.put(comments, *sides, review.snapshots.secret(run)),
    )
    return review.store.record(action)


def unquoted(review: Review, answers: Answers) -> list[str]:
    """The comments as they are stored: without the values of records that they quote."""
    quotes = Quotes(answers.run.records, Access.of(review.store))
    return quotes.without(answers.comments, np.stack([answers.left, answers.right], axis=1))


def state_after(state: ReviewState, run: Run, answers: Answers) -> ReviewState:
    """What would stand on a run's records if the answers were recorded. They come last."""
    if not len(answers):
        return state
    log = state.log.with_decisions([answers.as_row(state.log.version + 1)])
    snapshot = answers.run.scored.records
    return state.advanced(log, carried(run, snapshot, answers.left, answers.right))
