"""Every queue by name, for the window and the exports alike. A new one is an entry in `QUEUES`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from cutline.arrays import Ints, marked
from cutline.engine.scoring.pairs import sides
from cutline.errors import InputError
from cutline.governance.governance import Governance
from cutline.quality.checking import Checking
from cutline.quality.opinions import ELSEWHERE, OWN_SHARE
from cutline.quality.quality import Quality
from cutline.register.merges import merges
from cutline.register.register import Register
from cutline.review import queues
from cutline.review.answers import Answers
from cutline.review.queue import Queue
from cutline.review.review import Review
from cutline.runs.run import Run
from cutline.supervision.events import LEADS
from cutline.supervision.progress import ReviewerProgress, team_progress
from cutline.supervision.supervision import Supervision
from cutline.teaching.queue import TITLE, teach_queue
from cutline.thresholds import Thresholds


@dataclass(frozen=True)
class Queues:
    """The current run's queues, as this user may work on them."""

    governance: Governance
    review: Review
    quality: Quality
    chosen: Thresholds | None = None
    """By default, those of the open proposal or else those in force."""

    @property
    def run(self) -> Run:
        return self.quality.run

    @property
    def register(self) -> Register:
        return Register(self.governance.store, self.review.runs)

    @property
    def thresholds(self) -> Thresholds:
        if known := self.chosen or self.governance.working_thresholds():
            return known
        raise InputError("No thresholds are proposed or in force. Give both for this queue.")

    @property
    def is_senior(self) -> bool:
        """Such a person may settle their own disputes, as somebody must in a team of two."""
        return not set(LEADS).isdisjoint(self.governance.roles)

    def unfinished(self) -> dict[str, int]:
        """The open questions that leave a result unfit to release, by the name of their queue."""
        run, review = self.run, self.review
        found = [queues.changed(review, run), queues.disagreements(review, run)]
        # Grouping keeps to a limit on partners, unless verdicts alone break it.
        found.append(queues.conflicts(review, run, np.inf))
        if thresholds := self.chosen or self.governance.thresholds_on_scale():
            found.append(queues.borderline(run, thresholds))
        waiting = {queue.name: queue.waiting(review.state(run)) for queue in found}
        return {name: count for name, count in waiting.items() if count}

    @property
    def supervision(self) -> Supervision:
        def analysts() -> dict[str, str]:
            return {each.key: each.name for each in self.governance.state.people.holding("analyst")}

        return Supervision(self.review, analysts, self.quality.evidence_pairs)

    def progress(self) -> list[ReviewerProgress]:
        def assigned(name: str) -> Queue:
            """A queue may be assigned before it has a band, or a sample."""
            try:
                return self.named(name)
            except InputError:
                return Queue.empty(self.run, name, name)

        return team_progress(self.supervision, self.run, assigned)

    def named(self, name: str) -> Queue:
        """A queue of pairs that can be answered outside the window."""
        if name not in EXPORTED:
            raise InputError(f"There is no queue {name!r}. Use one of {', '.join(EXPORTED)}.")
        return self.of_kind(EXPORTED[name])

    def of_kind(self, kind: "QueueKind") -> Queue:
        """Unless it is blind, it holds back each question that would show a sealed verdict."""
        queue = kind.make(self)
        if queue.blind or not (sealed := self.review.sealed(self.run)):
            return queue
        if queue.grouping is None:
            return queue.less(sealed.keys)
        labels = queue.grouping.labels(sealed.state)
        touched = marked(len(labels), *(labels[side] for side in sides(sealed.keys))).take(labels)
        held_back = touched[queue.left] | touched[queue.right]
        return queue.less(queue.keys[held_back])

    @property
    def checking(self) -> Checking:
        return self.quality.checking(self.run)

    def sealed(self) -> Ints:
        """The keys of the pairs whose verdicts this user must not see before giving their own."""
        if "analyst" not in self.governance.roles:
            return np.zeros(0, np.int64)
        state, checking = self.review.state(self.run), self.checking
        found = [checking.sealed(self.named("second"))]
        found += [queue.pending(state) for queue in self.quality.acceptance_queues()]
        return np.setdiff1d(np.concatenate(found), checking.disclosed())

    def forfeited(self) -> int:
        """How many second opinions this user could no longer give after making a release."""
        if not (sealed := self.review.sealed(self.run)):
            return 0
        return int(np.isin(self.named("second").pending(sealed.state), sealed.keys).sum())

    def attributed(self, answers: Answers) -> Answers:
        """A file's verdicts, marked with the queue whose questions they answer, if there is one.

        A file does not name its queue, so its pairs tell.
        """
        if answers.asked or not answers or answers.run.scored.records != self.run.scored.records:
            return answers
        keys, state = answers.keys, self.review.state(self.run)
        tests = [trial.queue for trial in self.quality.acceptance.trials(self.run)]
        drawn = [self.quality.sample_queue()] if self.quality.sample() else []
        later = [self.named("disagreements"), self.named("second")]
        for queue in (*later, *tests, *drawn, self.named("search"), self.named("teach")):
            awaited = queue.pending(state)
            if np.isin(keys, awaited if queue in later else queue.keys).mean() < OWN_SHARE:
                continue
            if queue in drawn and not self.quality.answers_sample(keys):
                continue
            return answers.answering(queue.name, frozenset(awaited.tolist()), queue.adjudicates)
        return replace(answers, asked=ELSEWHERE)


@dataclass(frozen=True)
class QueueKind:
    name: str
    title: str
    make: Callable[[Queues], Queue]
    when_empty: str = "Choose another queue."
    offered: Callable[[Queues], bool] = lambda _: True
    """Whether the Review screen lists it."""
    banded: bool = False
    """True when it holds the pairs between the thresholds."""
    drawn: bool = False
    """True for a sample. The Review screen turns to one that is new."""
    grouped: bool = False
    """True when it asks about groups of records, which no table of pairs can."""


def _merges(queues: Queues) -> Queue:
    accept = queues.chosen.accept if queues.chosen else queues.governance.working_accept()
    return merges(queues.register.number(queues.quality.result(accept)))


_NO_BAND = "Set or widen the band on the Thresholds screen, or choose another queue."

QUEUES = (
    QueueKind(
        "sample",
        "Quality sample",
        lambda q: q.quality.sample_queue(),
        offered=lambda q: q.quality.sample() is not None,
        drawn=True,
    ),
    QueueKind(
        "search",
        "Clerical search",
        lambda q: q.quality.search_queue(),
        offered=lambda _: False,
    ),
    QueueKind(
        "borderline",
        "Borderline pairs",
        lambda q: queues.borderline(q.run, q.thresholds),
        _NO_BAND,
        banded=True,
    ),
    QueueKind(
        "entities",
        "Borderline entities",
        lambda q: queues.by_entity(q.review, q.run, q.thresholds),
        _NO_BAND,
        banded=True,
        grouped=True,
    ),
    QueueKind(
        "teach",
        TITLE,
        lambda q: teach_queue(q.review.store, q.run),
        "The model has nothing more to ask.",
        offered=lambda q: q.run.can_score and not q.run.scored.imported,
    ),
    QueueKind(
        "second",
        "Second opinions",
        lambda q: q.checking.second_opinions(queues.second_opinions(q.review, q.run)),
        "Pairs of the sample and the search come here once colleagues have judged them. "
        "For other pairs, set a share under Tools, The team.",
    ),
    QueueKind(
        "disagreements",
        "Disagreements",
        lambda q: q.checking.disagreements(
            queues.disagreements(q.review, q.run, own=q.is_senior), q.is_senior
        ),
        "Pairs come here when one reviewer matches them and another does not. "
        "Only a proposer or an owner settles those that they judged themselves.",
    ),
    QueueKind(
        "unsure",
        "Unsure pairs",
        lambda q: queues.unsure(q.review, q.run),
        "Pairs come here when nobody was sure of them.",
    ),
    QueueKind(
        "changed",
        "Changed records",
        lambda q: queues.changed(q.review, q.run),
        "Decided pairs come back here when a new run changes either record.",
    ),
    QueueKind(
        "merges",
        "Merges of released entities",
        _merges,
        "Links come here when they would join two entities of the last release.",
        offered=lambda q: bool(q.register.history()),
    ),
    QueueKind(
        "contradictions",
        "Contradictions",
        lambda q: queues.contradictions(q.review, q.run),
        "Groups come here when A matches B, B matches C, and A is not C.",
        grouped=True,
    ),
    QueueKind(
        "conflicts",
        "One-to-one conflicts",
        lambda q: queues.conflicts(q.review, q.run, q.thresholds.accept),
        "Records come here when two of one source are linked to the same record.",
        offered=lambda q: q.run.model.spec.cardinality.binds(q.run.records),
        grouped=True,
    ),
)
EXPORTED = {kind.name: kind for kind in QUEUES if not kind.grouped}
