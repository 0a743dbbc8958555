"""The queues on offer in the Review screen. `cutline.queues` makes them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from cutline.errors import CutlineError
from cutline.project import Project
from cutline.queues import QUEUES, QueueKind, Queues
from cutline.review.filters import PairFilter
from cutline.review.households import Households
from cutline.review.queue import Queue
from cutline.review.queues import band_rows
from cutline.runs.run import Run
from cutline.supervision.known import KnownAnswers
from cutline.supervision.session import SupervisedSession
from cutline.thresholds import Thresholds
from cutline_app.screens.review.preferences import Place


@dataclass(frozen=True)
class Offer:
    """A queue that is built only once it is chosen."""

    name: str
    title: str
    build: Callable[[], Queue]
    when_empty: str = "Choose another queue."
    waiting: int | None = None
    """Open questions, where they are cheap to count."""
    banded: bool = False
    """True when the thresholds decide what it holds."""
    empty: bool = False
    sample: str = ""
    """For a sample, text that changes when it is drawn again or gains a wave."""

    @classmethod
    def of(
        cls,
        project: Project,
        queue: Queue,
        when_empty: str = "Choose another queue.",
        *,
        drawn: bool = False,
    ) -> "Offer":
        waiting = queue.waiting(project.review.state(queue.run))
        return cls(
            queue.name,
            queue.title,
            lambda: queue,
            when_empty,
            waiting,
            empty=not len(queue),
            sample=f"{queue.name} of {len(queue)}" if drawn else "",
        )


def offers(project: Project, run: Run, thresholds: Thresholds, place: Place) -> list[Offer]:
    """Call this off the window's thread."""
    queues = Queues(project.governance, project.review, project.quality, thresholds)

    def offer(kind: QueueKind) -> Offer:
        if kind.banded and kind.grouped:
            empty = not len(band_rows(run, thresholds))
            build = partial(queues.of_kind, kind)
            return Offer(kind.name, kind.title, build, kind.when_empty, banded=True, empty=empty)
        whole = queues.of_kind(kind)
        mine = queues.supervision.mine(whole, queues.is_senior)
        when_empty = "It is assigned to colleagues." if len(whole) > len(mine) else kind.when_empty
        found = Offer.of(project, mine, when_empty, drawn=kind.drawn)
        return replace(found, banded=kind.banded)

    listed = [offer(kind) for kind in QUEUES if kind.offered(queues)]
    listed += [
        Offer.of(project, queue, drawn=True) for queue in project.quality.acceptance_queues()
    ]
    listed.sort(key=lambda offer: not offer.sample)
    known = KnownAnswers.of(project.review, run)
    if known and known.event.actor != project.review.me.key and len(practice := known.practice()):
        listed.insert(0, Offer.of(project, practice, drawn=True))
    if place.filter:
        # A filter that no longer fits the run, or is gone, is simply not offered.
        with suppress(CutlineError):
            wanted = project.store.artifacts.document(place.filter, PairFilter)
            listed.append(Offer.of(project, wanted.queue(project.review.shown(run))))
    return listed


def choose(listed: list[Offer], wanted: str, resuming: Place | None) -> Offer:
    """The queue with that name, or else the first with work.

    When the analyst is only `resuming`, a new sample comes first and an empty queue is passed over.
    """
    busy = [offer for offer in listed if offer.waiting]
    named = [offer for offer in listed if offer.name == wanted]
    if resuming is not None:
        new = [offer for offer in busy if offer.sample and offer.sample not in resuming.samples]
        named = new + [offer for offer in named if not offer.empty]
    return (named or busy or [offer for offer in listed if offer.banded])[0]


@dataclass(frozen=True)
class OpenQueue:
    """The offer that was chosen, ready for its first question."""

    listed: list[Offer]
    offer: Offer
    review_session: SupervisedSession
    households: Households

    def titles(self) -> dict[str, str]:
        """Each queue's name under its title. The others' titles say how many questions wait."""
        return {
            each.title
            + (f" ({each.waiting:,})" if each.waiting and each is not self.offer else ""): each.name
            for each in self.listed
        }


def warm_up(queue: Queue) -> None:
    """Build the run's indexes and kernels now, so that the first question does not wait."""
    if len(queue):
        queue.run.rows_with(int(queue.left[0]))
        if queue.run.can_score and not queue.blind:
            queue.run.explain(int(queue.left[0]), int(queue.right[0]))
