"""Clerical review of a project: recording verdicts, and reading what stands."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from cutline.access.access import Access
from cutline.arrays import Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.errors import InputError, Refused
from cutline.review import format1
from cutline.review.answers import Answers
from cutline.review.claims import Claims
from cutline.review.comments import Comments
from cutline.review.events import ContextSet, Decided, DoubleReviewSet, How, Undone, Verdict
from cutline.review.history import history, named_as_in
from cutline.review.importing import not_held, record_import
from cutline.review.log import MATCH, SINGLE, UNNAMED, VERDICTS, Log, Reviewer
from cutline.review.quotes import Quotes
from cutline.review.result import Result
from cutline.review.sealing import SealedVerdicts, by_colleagues
from cutline.review.shown import Shown, changed_context, shown_to_reviewer
from cutline.review.snapshots import Snapshots
from cutline.review.state import UNDECIDED, ReviewState
from cutline.runs.run import Run
from cutline.runs.runs import Runs
from cutline.store.events import Event
from cutline.store.store import Store

ASSUMED_SECONDS = 12.0
"""The time that a decision is taken to need until enough have been timed."""


class Review:
    """State is held as immutable values, so any thread may call any method without a lock."""

    def __init__(self, store: Store, runs: Runs, blind: Callable[[], Ints] | None = None) -> None:
        """`blind` gives the keys of the pairs that this user may be asked about blind."""
        self._blind = blind
        self.store = store
        self.runs = runs
        self.claims = Claims(store)
        self.comments = Comments(store)
        self.snapshots = Snapshots(store)
        self._log = Log()
        self._state: tuple[object, ReviewState] | None = None
        self._sealed: tuple[object, SealedVerdicts] | None = None

    @property
    def me(self) -> Reviewer:
        return Reviewer(key=self.store.signer.public_key)

    def name_of(self, reviewer: Reviewer) -> str:
        if reviewer.key:
            return self.store.name_of(reviewer.key)
        return f"{reviewer.claimed or UNNAMED} (claimed)"

    def shown(self, run: Run) -> Shown:
        """The columns that this user may see in review."""
        return shown_to_reviewer(self.store, run)

    def change_context(
        self,
        run: Run,
        show: Sequence[str] = (),
        hide: Sequence[str] = (),
        household: Sequence[str] | None = None,
    ) -> None:
        """Add or remove the project's context columns, or say what a household agrees on."""
        if action := changed_context(self.store, run, show, hide, household):
            self.store.record(action)

    def reset_context(self) -> None:
        self.store.record(ContextSet())

    def log(self) -> Log:
        """Every verdict recorded so far."""
        self._log = log = self._log.caught_up(self.store)
        return log

    def state(self, run: Run, until: int | None = None) -> ReviewState:
        """What stands on a run's records now, or stood at the event `until`."""
        log, held = self.log(), self._state
        past = until is not None and until < max(log.last_decision, log.last_undo)
        if past:
            log = Log().caught_up(self.store, until)
        basis = run.scored.records, run.scored.model, format1.applies(run)
        fits = held is not None and held[0] == basis and not past
        state = held[1] if held is not None and fits else ReviewState.blank(run.scored.size)
        if len(log) >= len(state.log) and log.version > state.log.version:
            new = self.snapshots.place(run, log.table.slice(len(state.log)))
            state = state.advanced(log, new)
        if not past:
            self._state = (basis, state)
        return state

    def verdicts(self, run: Run, until: int | None = None) -> Verdicts:
        """What binds the run's entities. Unsure and disputed pairs do not."""
        return binding(run, self.state(run, until))

    def sealed(self, run: Run) -> SealedVerdicts:
        """The colleagues' verdicts that this user must not see yet."""
        basis, held = (self.store.head, run.id), self._sealed
        if held is None or held[0] != basis:
            state, rows, current = self.state(run), np.zeros(0, np.int64), self.runs.current
            if self._blind and current:
                now = self.state(current)
                if (theirs := by_colleagues(now.log, self.me.key)).any():
                    rows = np.flatnonzero(theirs & np.isin(now.key, self._blind()))
            self._sealed = held = basis, SealedVerdicts(state, rows)
        return held[1]

    def sealed_events(self) -> Ints:
        return self.sealed(run).events if (run := self.runs.current) else np.zeros(0, np.int64)

    def visible(self, run: Run) -> ReviewState:
        """What stands without the sealed verdicts. Only this may be shown."""
        return self.sealed(run).rest

    def outcomes(self, run: Run, left: Ints, right: Ints) -> Ints:
        """Each pair's visible outcome. It is quick where none of them is decided."""
        found = self.state(run).outcome(left, right)
        return found if (found == UNDECIDED).all() else self.visible(run).outcome(left, right)

    def draft(self, run: Run, accept: float) -> Result:
        """The result of the visible verdicts."""
        return Result(run, accept, binding(run, self.visible(run)), None)

    def decisions(
        self, run: Run, *, everything: bool = False, by: Reviewer | None = None
    ) -> pa.Table:
        """The live verdicts, or all ever given, but for the sealed. `history` lists the columns."""
        sealed = self.sealed(run)
        state = sealed.rest
        rows = np.flatnonzero((state.live | everything) & (by is None or state.log.by(by)))
        names = [self.name_of(who) for who in state.log.reviewers]
        return named_as_in(run.records, history(state, sealed.others(rows), names, self.comments))

    def decide(
        self,
        run: Run,
        left: Ints | int,
        right: Ints | int,
        verdict: Verdict | Sequence[Verdict],
        **details: Any,
    ) -> Event[Decided]:
        """Record a `decision`. It is on disk on return."""
        return self.store.record(self.decision(run, left, right, verdict, **details))

    def decision(
        self,
        run: Run,
        left: Ints | int,
        right: Ints | int,
        verdict: Verdict | Sequence[Verdict],
        *,
        comment: str = "",
        how: How = "single",
        queue: str = "",
        seconds: float | None = None,
        adjudicates: bool = False,
    ) -> Decided:
        """One act of review, on a pair or on several, ready to record."""
        lefts, rights = np.atleast_1d(left), np.atleast_1d(right)
        count = len(lefts)
        verdicts = [verdict] * count if isinstance(verdict, str) else verdict
        _check(run, lefts, rights, verdicts)
        if not count or (how == "single" and count > 1):
            raise InputError("A decision needs one pair, or several in bulk or by entity.")
        if comment := comment.strip():
            # What is said of many pairs at once is about none of them.
            about = np.unique([lefts, rights]) if how != "bulk" else lefts[:0]
            Quotes(run.records, Access.of(self.store)).refuse(comment, about)
        pairs = self.snapshots.verdicts(run, lefts, rights, verdicts, [""] * count)
        secret = self.snapshots.secret(run)
        return Decided(
            opened=self.snapshots.open(run),
            pairs=pairs,
            how=how,
            queue=queue,
            seconds=None if seconds is None else round(seconds, 2),
            adjudicates=adjudicates,
            comments=self.comments.put([comment] * count, lefts, rights, secret),
        )

    def import_decisions(
        self,
        run: Run,
        left: Ints,
        right: Ints,
        verdicts: Sequence[Verdict],
        comments: Sequence[str] | None = None,
        reviewers: Sequence[str] | None = None,
        file: str = "",
    ) -> int:
        """Record verdicts given elsewhere, each under its claimed reviewer, and count them.

        A row that repeats its reviewer's standing verdict is left out.
        """
        _check(run, left, right, verdicts)
        blank = [""] * len(left)
        answers = Answers(run, left, right, verdicts, comments or blank, reviewers or blank, file)
        new = not_held(self, answers)
        record_import(self, new)
        return len(new)

    def undo(self, decision: int, reason: str = "") -> None:
        """Take back the decision with this sequence number. With a reason, anybody's import."""
        log = self.log()
        rows = log.rows_of(decision)
        if rows.start == rows.stop or log.undone[rows.start]:
            raise InputError(f"Event {decision} is not a decision that can be undone.")
        if not log.may_undo(rows.start, self.me.key, reason):
            raise Refused("Only its author can undo a decision. Give your own verdict instead.")
        self.store.record(Undone(decision=decision, reason=reason))

    def seconds_per_decision(self) -> float:
        """The median time over a pair among the last thousand timed."""
        log = self.log()
        if not len(log):
            return ASSUMED_SECONDS
        seconds = np.asarray(log.table["seconds"])[log.how == SINGLE]
        seconds = seconds[~np.isnan(seconds)][-1000:]
        return max(float(np.median(seconds)), 1.0) if len(seconds) >= 20 else ASSUMED_SECONDS

    @property
    def double_share(self) -> float:
        """The share of decided pairs that get a blind second review."""
        event = self.store.latest(DoubleReviewSet)
        return event.action.share if event else 0.0

    def set_double_share(self, share: float) -> None:
        if not 0 <= share <= 1:
            raise InputError("The share for double review must be between 0 and 1.")
        self.store.record(DoubleReviewSet(share=share))


def binding(run: Run, state: ReviewState) -> Verdicts:
    """The standing matches and non-matches, and the lapsed non-matches that await a new review."""
    firm = state.outcomes.outcome <= MATCH
    apart = np.empty(0, np.int64) if format1.applies(run) else state.held_apart
    keys = np.append(state.outcomes.key[firm], apart)
    is_match = np.append(state.outcomes.outcome[firm] == MATCH, np.zeros(len(apart), bool))
    return Verdicts.of(keys, is_match)


def _check(run: Run, left: Ints, right: Ints, verdicts: Sequence[str]) -> None:
    if not len(left) == len(right) == len(verdicts):
        raise InputError("Give one verdict for each pair.")
    if unknown := set(verdicts) - set(VERDICTS):
        raise InputError(f"{min(unknown)!r} is not a verdict. Use match, non-match or unsure.")
    outside = (np.minimum(left, right) < 0) | (np.maximum(left, right) >= run.scored.size)
    if (outside | (left == right)).any():
        raise InputError("A decision needs two different records of this run.")
