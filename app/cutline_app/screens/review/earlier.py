"""What has been said of the question in hand, in words."""

import numpy as np

from cutline.review.earlier import given_verdicts, lapse
from cutline.review.session import ReviewSession
from cutline_app.widgets.record_text import field_title, record_name

_MOST_TOLD = 8


def earlier_verdicts(review_session: ReviewSession) -> str:
    review, run = review_session.review, review_session.run
    if review_session.queue.grouping is None:
        said = ";  ".join(given_verdicts(review, run, *review_session.pair))
        return f"Earlier – {said}" if said else _lapsed(review_session)
    if not review_session.queue.adjudicates:
        return ""
    outcomes, members = review_session.state.outcomes, np.concatenate(review_session.groups)
    inside = np.flatnonzero(np.isin(outcomes.left, members) & np.isin(outcomes.right, members))
    # Non-matches are the crux, and their outcome sorts first.
    inside = inside[np.argsort(outcomes.outcome[inside], kind="stable")[:_MOST_TOLD]]
    told = []
    for pair in zip(outcomes.left[inside].tolist(), outcomes.right[inside].tolist(), strict=True):
        ids = " and ".join(":".join(run.records.key(record)) for record in pair)
        told.append(f"{ids} – {', '.join(given_verdicts(review, run, *pair))}")
    return ";  ".join(told)


def _lapsed(review_session: ReviewSession) -> str:
    found = lapse(review_session.review, review_session.shown, *review_session.pair)
    if found is None:
        return ""
    changes = (
        f"{field_title(change.column)} of {record_name(review_session.run, change.record)} "
        f"went from {_quoted(change.before)} to {_quoted(change.now)}"
        for change in found.changes[:_MOST_TOLD]
    )
    since = "; ".join(changes) or "a column that is not shown has changed"
    return f"Earlier verdict – {found.verdict}. Since then, {since}."


def _quoted(value: str | None) -> str:
    return f"“{value}”" if value else "blank"
