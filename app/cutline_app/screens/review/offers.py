"""The queues on offer in the Review screen. A new one is one line here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from cutline.errors import CutlineError
from cutline.project import Project
from cutline.review import queues
from cutline.review.filters import PairFilter
from cutline.review.queue import Queue
from cutline.runs.run import Run
from cutline_app.screens.review.preferences import Place

NEAR = 2.0
"""Bits either side of a single threshold that count as borderline when there is no band."""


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
        cls, project: Project, queue: Queue, when_empty: str = "Choose another queue."
    ) -> "Offer":
        waiting = int(queue.open(project.review.state(queue.run)).sum())
        return cls(
            queue.name, queue.title, lambda: queue, when_empty, waiting, empty=not len(queue)
        )


def band(reject: float, accept: float) -> tuple[float, float]:
    """The weights that count as borderline."""
    return (reject, accept) if reject < accept else (accept - NEAR, accept + NEAR)


def offers(project: Project, run: Run, reject: float, accept: float, place: Place) -> list[Offer]:
    """Call this off the window's thread."""
    review, (low, high) = project.review, band(reject, accept)
    widen = "Widen the band on the Thresholds screen, or choose another queue."
    pairs = queues.borderline(run, low, high)
    listed = [
        *(
            replace(Offer.of(project, queue), sample=f"{queue.name} of {len(queue)}")
            for queue in project.quality.queues()
        ),
        replace(Offer.of(project, pairs, widen), banded=True),
        Offer(
            "entities",
            "Borderline entities",
            lambda: queues.by_entity(review, run, low, high),
            widen,
            banded=True,
            empty=not len(pairs),
        ),
    ]
    # Somebody must be able to settle a dispute in a team of two.
    is_senior = not {"proposer", "owner"}.isdisjoint(project.governance.roles)
    for build, when_empty in (
        (
            queues.second_opinions,
            "Pairs come here once colleagues have judged them. "
            "Set the share under Tools, Reviewers and agreement.",
        ),
        (
            partial(queues.disagreements, own=is_senior),
            "Pairs come here when one reviewer matches them and another does not."
            + ("" if is_senior else " Somebody else settles those that you judged."),
        ),
        (queues.unsure, "Pairs come here when nobody was sure of them."),
        (queues.changed, "Decided pairs come back here when a new run changes either record."),
        (queues.contradictions, "Groups come here when A matches B, B matches C, and A is not C."),
    ):
        listed.append(Offer.of(project, build(review, run), when_empty))
    if run.model.spec.cardinality.binds(run.records):
        note = "Records come here when two of one source are linked to the same record."
        listed.append(Offer.of(project, queues.conflicts(review, run, accept), note))
    if place.filter:
        # A filter that no longer fits the run, or is gone, is simply not offered.
        with suppress(CutlineError):
            wanted = project.store.artifacts.document(place.filter, PairFilter)
            listed.append(Offer.of(project, wanted.queue(run)))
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
