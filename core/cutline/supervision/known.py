"""Pairs whose answers are known: a practice set, and checks that are mixed into the queues."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Bools, Ints
from cutline.document import Document
from cutline.engine.scoring.pairs import pair_keys
from cutline.errors import InputError
from cutline.review.events import Verdict
from cutline.review.log import IMPORTED, MATCH, NON_MATCH, VERDICTS
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.review.snapshots import carried
from cutline.runs.run import Run
from cutline.store.events import Event
from cutline.store.store import Store
from cutline.supervision.events import KnownAnswered, KnownAnswersSet, KnownPair

PRACTICE = "practice"


class Score(Document):
    """One reviewer's answers to the checks. Practice does not count."""

    key: str
    name: str
    right: int
    asked: int

    def text(self) -> str:
        return f"{self.right:,} of {self.asked:,}"


@dataclass(frozen=True, eq=False)
class KnownAnswers:
    """The set in force, placed on a run's records, as one reviewer meets it."""

    review: Review
    run: Run
    event: Event[KnownAnswersSet]
    left: Ints
    right: Ints
    usable: Bools
    """Both records are as they were when the answer was given."""

    @classmethod
    def of(cls, review: Review, run: Run) -> "KnownAnswers | None":
        event = review.store.latest(KnownAnswersSet)
        if event is None or not event.action.pairs:
            return None
        left, right = np.array([(pair.left, pair.right) for pair in event.action.pairs]).T
        placed = carried(run, event.action.records, left, right)
        return cls(review, run, event, placed.left, placed.right, placed.intact)

    def places(self, practice: bool) -> list[int]:
        pairs = enumerate(self.event.action.pairs)
        return [n for n, pair in pairs if pair.practice == practice and self.usable[n]]

    def answered(self) -> dict[int, Verdict]:
        """This user's last answer to each place."""
        mine = (self.event.sequence, self.review.me.key)
        answers = _last_answers(self.review.store).items()
        return {place: verdict for (*whose, place), verdict in answers if tuple(whose) == mine}

    def answer(self, place: int) -> Verdict:
        return self.event.action.pairs[place].verdict

    def record(self, place: int, verdict: Verdict) -> None:
        action = KnownAnswered(known=self.event.sequence, place=place, verdict=verdict)
        self.review.store.record(action)

    def practice(self) -> Queue:
        """A pair is done once this user has given its right answer."""
        places, said = self.places(practice=True), self.answered()
        passed = [place for place in places if said.get(place) == self.answer(place)]
        keys = pair_keys(self.left[passed], self.right[passed])
        return Queue(
            self.run,
            PRACTICE,
            "Practice",
            self.left[places],
            self.right[places],
            lambda _, left, right: np.isin(pair_keys(left, right), keys),
            blind=True,
        )


def choose_known(
    review: Review, run: Run, avoid: Ints, practice: int, checks: int
) -> tuple[KnownPair, ...]:
    """From this user's latest verdicts on single pairs, matches and non-matches in turn."""
    state = review.state(run)
    log = state.log
    mine = [code for code, who in enumerate(log.reviewers) if who == review.me]
    own = np.isin(log.reviewer, mine) & (log.how <= IMPORTED) & state.live
    own &= (state.outcome(state.left, state.right) == log.verdict) & ~np.isin(state.key, avoid)
    kinds = [np.flatnonzero(own & (log.verdict == kind))[::-1] for kind in (MATCH, NON_MATCH)]
    turns = np.concatenate([np.arange(len(rows)) for rows in kinds])
    rows = np.concatenate(kinds)[np.argsort(turns, kind="stable")][: practice + checks]
    if len(rows) < practice + checks:
        raise InputError(
            "Known answers come from the verdicts that you gave in Review, outside the quality "
            f"sample. Imported ones do not count. That needs {practice + checks:,}, and you have "
            f"{len(rows):,}. Decide more, or ask for fewer."
        )
    # Shuffled, or the answers would alternate.
    order = np.random.default_rng(log.version).permutation(len(rows))
    return tuple(
        KnownPair(
            left=int(state.left[rows[turn]]),
            right=int(state.right[rows[turn]]),
            verdict=VERDICTS[log.verdict[rows[turn]]],
            practice=turn < practice,
        )
        for turn in order.tolist()
    )


def scores(store: Store) -> tuple[Score, ...]:
    """Over every set so far."""
    sets = {event.sequence: event.action.pairs for event in store.events(KnownAnswersSet)}
    asked, right = Counter[str](), Counter[str]()
    for (known, key, place), verdict in _last_answers(store).items() if sets else ():
        for pair in sets.get(known, ())[place : place + 1]:
            if not pair.practice:
                asked[key] += 1
                right[key] += verdict == pair.verdict
    return tuple(
        Score(key=key, name=store.name_of(key), right=right[key], asked=count)
        for key, count in asked.items()
    )


def _last_answers(store: Store) -> dict[tuple[int, str, int], Verdict]:
    events = store.events(KnownAnswered)
    return {(e.action.known, e.actor, e.action.place): e.action.verdict for e in events}
