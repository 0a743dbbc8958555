"""When the approved result is measured again, and when a measure goes on record.

The kinds of event alone tell whether anything has happened, so that `status` stays light while
nothing has. A release never relies on that, and always measures.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from cutline.governance.measures import ResultMeasured
from cutline.register.events import Released
from cutline.review.events import Claimed
from cutline.runs.runs import Runs
from cutline.store.chain import Head

if TYPE_CHECKING:
    from cutline.governance.governance import Governance
    from cutline.quality.quality import Quality
    from cutline.review.review import Review

TOPICS = ("review.", "truth.", "sample.", "search.", "targets.")
"""How the kinds of event begin that can move the result, or the evidence about it."""


class Watch:
    """The result under the approval in force, against the one that was last signed for."""

    def __init__(self, governance: Governance) -> None:
        self._governance, self._store = governance, governance.store
        self.sources: Callable[[], tuple[Review, Quality]] = self.fresh_sources
        """A project lends its own, which are already loaded."""
        self._latest: tuple[Head, ResultMeasured] | None = None

    def authors(self, after: int, until: int) -> Iterator[str]:
        """The actor of each decision or piece of evidence between two events."""
        for page in self._store.pages(after) if after < until else ():
            for entry in page:
                news = entry.kind.startswith(TOPICS) and entry.kind != Claimed.kind
                if news and entry.sequence <= until:
                    yield entry.actor

    def has_news(self, after: int, run: int) -> bool:
        """Whether anything since an event, when `run` was current, could bear on the approval."""
        state = self._governance.state
        if run != state.runs[-1].sequence and (state.targets or self._store.latest(Released)):
            return True
        return any(self.authors(after, self._store.head.sequence))

    @property
    def is_due(self) -> bool:
        """Whether the ledger's account is out of date, so that `status` must form the entities."""
        state = self._governance.state
        last = state.measured.action if state.measured else state.signed
        if last is None or not self._governance.recorded_status().signable:
            return False
        return self.has_news(last.until, last.run)

    def measure(self) -> ResultMeasured:
        from cutline.governance.movement import measure
        from cutline.register.regrouping import result_at

        head, latest = self._store.head, self._latest
        if latest is None or latest[0] != head:
            review, quality = self.sources()
            run, accept = quality.run, self._governance.state.approvals[-1].accept
            result = result_at(review, run, accept, head.sequence)
            latest = head, measure(self._governance, review, quality, result, head.sequence)
            self._latest = latest
        return latest[1]

    def catch_up(self) -> None:
        """Record a measure if one is due and this user may, so that `status` need only read it."""
        if self.is_due and not set(self._governance.roles).isdisjoint(ResultMeasured.roles):
            self._store.record(self.measure())

    def record(self, measured: ResultMeasured) -> None:
        """Put a measure on record, unless the ledger already says as much."""
        state = self._governance.state
        if state.measured:
            known = state.measured.action.model_copy(update={"until": measured.until})
            is_known = known.model_dump() == measured.model_dump()
        else:
            is_known = state.require_signed().result == measured.result
        if not is_known or self.is_due:
            self._store.record(measured)

    def fresh_sources(self) -> tuple[Review, Quality]:
        from cutline.quality.quality import Quality
        from cutline.review.review import Review

        review = Review(self._store, Runs(self._store))
        return review, Quality(self._store, review.runs, review)
