"""Clerical review of a project: recording verdicts, and reading what stands."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from cutline.arrays import Ints
from cutline.engine.entities.verdicts import Verdicts
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError, Refused
from cutline.review import format1
from cutline.review.claims import Claims
from cutline.review.events import Decided, DoubleReviewSet, How, Undone, Verdict
from cutline.review.history import history, named_as_in
from cutline.review.log import MATCH, SINGLE, UNSURE, VERDICTS, Log, Reviewer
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

    def __init__(self, store: Store, runs: Runs) -> None:
        self.store = store
        self.runs = runs
        self.claims = Claims(store)
        self._snapshots = Snapshots(store)
        self._log = Log()
        self._state: tuple[object, ReviewState] | None = None

    @property
    def me(self) -> Reviewer:
        return Reviewer(key=self.store.signer.public_key)

    def name_of(self, reviewer: Reviewer) -> str:
        if reviewer.key:
            return self.store.name_of(reviewer.key)
        return f"{reviewer.claimed or 'unnamed'} (claimed)"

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
        basis = run.scored.records, run.model.spec.columns, format1.applies(run)
        fits = held is not None and held[0] == basis and not past
        state = held[1] if held is not None and fits else ReviewState.blank(run.scored.size)
        if len(log) >= len(state.log) and log.version > state.log.version:
            new = self._snapshots.place(run, log.table.slice(len(state.log)))
            state = state.advanced(log, new)
        if not past:
            self._state = (basis, state)
        return state

    def verdicts(self, run: Run, until: int | None = None) -> Verdicts:
        """The pairs that stand as matches or non-matches. Unsure and disputed pairs do not."""
        outcomes = self.state(run, until).outcomes
        firm = outcomes.outcome <= MATCH
        left, right = (side[firm].astype(np.int32) for side in (outcomes.left, outcomes.right))
        return Verdicts(left, right, outcomes.outcome[firm] == MATCH)

    def labels(self, run: Run, left: Ints, right: Ints, after: int = 0) -> Ints:
        """Evidence for estimates: `MATCH`, `NON_MATCH`, `UNSURE` or `UNDECIDED` for each pair.

        Only a pair judged by itself since the event `after` has a label. A dispute is unsure.
        """
        state = self.state(run)
        outcome = np.minimum(state.outcome(left, right), UNSURE)
        return np.where(state.judged(left, right) > after, outcome, UNDECIDED)

    def matches(self, run: Run) -> tuple[Ints, Ints]:
        """The standing matches, from which m can be estimated."""
        return self.state(run).outcomes.pairs(MATCH)

    def decisions(
        self, run: Run, *, everything: bool = False, by: Reviewer | None = None
    ) -> pa.Table:
        """The live verdicts, or every verdict ever given. `history` lists the columns."""
        state = self.state(run)
        rows = np.flatnonzero((state.live | everything) & (by is None or state.log.by(by)))
        names = [self.name_of(who) for who in state.log.reviewers]
        return named_as_in(run.records, history(state, rows, names))

    def decide(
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
    ) -> Event[Decided]:
        """Record one act of review, on a pair or on several. It is on disk on return."""
        lefts, rights = np.atleast_1d(left), np.atleast_1d(right)
        count = len(lefts)
        verdicts = [verdict] * count if isinstance(verdict, str) else verdict
        _check(run, lefts, rights, verdicts)
        if not count or (how == "single" and count > 1):
            raise InputError("A decision needs one pair, or several in bulk or by entity.")
        pairs = self._snapshots.verdicts(
            run, lefts, rights, verdicts, [comment.strip()] * count, [""] * count
        )
        action = Decided(
            opened=self._snapshots.open(run),
            pairs=pairs,
            how=how,
            queue=queue,
            seconds=None if seconds is None else round(seconds, 2),
            adjudicates=adjudicates,
        )
        return self.store.record(action)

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
        comments, reviewers = comments or [""] * len(left), reviewers or [""] * len(left)
        state = self.state(run)
        log, live = state.log, np.flatnonzero(state.live)
        held = {
            (key, log.reviewers[who]): VERDICTS[verdict]
            for key, who, verdict in zip(
                *(column[live].tolist() for column in (state.key, log.reviewer, log.verdict)),
                strict=True,
            )
        }
        people = (Reviewer(claimed=name) for name in reviewers)
        given = zip(pair_keys(left, right).tolist(), people, strict=True)
        last = {subject: row for row, subject in enumerate(given)}
        new = [row for subject, row in last.items() if held.get(subject) != verdicts[row]]
        if new:
            pairs = self._snapshots.verdicts(
                run,
                left[new],
                right[new],
                [verdicts[row] for row in new],
                [comments[row] for row in new],
                [reviewers[row] for row in new],
            )
            opened = self._snapshots.open(run)
            self.store.record(Decided(opened=opened, pairs=pairs, how="imported", queue=file))
        return len(new)

    def undo(self, decision: int) -> None:
        """Take back the decision with this sequence number."""
        log = self.log()
        rows = log.rows_of(decision)
        if rows.start == rows.stop or log.undone[rows.start]:
            raise InputError(f"Event {decision} is not a decision that can be undone.")
        if log.actor(rows.start) != self.me.key:
            raise Refused("Only its author can undo a decision. Give your own verdict instead.")
        self.store.record(Undone(decision=decision))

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


def _check(run: Run, left: Ints, right: Ints, verdicts: Sequence[str]) -> None:
    if not len(left) == len(right) == len(verdicts):
        raise InputError("Give one verdict for each pair.")
    if unknown := set(verdicts) - set(VERDICTS):
        raise InputError(f"{min(unknown)!r} is not a verdict. Use match, non-match or unsure.")
    outside = (np.minimum(left, right) < 0) | (np.maximum(left, right) >= run.scored.size)
    if (outside | (left == right)).any():
        raise InputError("A decision needs two different records of this run.")
