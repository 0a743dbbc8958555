"""Where review stands on the current run, for the project and for this user."""

from dataclasses import dataclass

import numpy as np

from cutline.project import Project
from cutline.quality.events import SampleDrawn
from cutline.quality.review_quality import ReviewQuality
from cutline.queues import EXPORTED, Queues
from cutline.register.events import Released
from cutline.review.events import Decided, Undone
from cutline.runs.events import RunScored
from cutline.store.events import Event


@dataclass(frozen=True)
class Unfinished:
    model_only: bool
    lapsed: bool
    """True when a sample was drawn, and none of it speaks for this run."""
    teachable: bool
    review: ReviewQuality
    queues: dict[str, int]
    mine: frozenset[str]
    """The queues in which this user has a question to answer."""
    released: Event[Released] | None
    """The last release, if no run or decision has come since."""
    accept: float
    links: int
    entities: int

    @classmethod
    def of(cls, project: Project) -> "Unfinished":
        """Call this off the window's thread."""
        quality, chosen = project.quality, project.governance.thresholds_on_scale()
        run, basis = quality.run, quality.figures().basis
        queues = Queues(project.governance, project.review, quality, chosen)
        result = quality.result(chosen.accept if chosen else run.suggested)
        review = ReviewQuality() if basis == "truth" else quality.review_quality(result)
        unsampled, unfinished = basis == "model" and not review.drawn, queues.unfinished()
        counts = {
            "sample": review.drawn - review.answered,
            "second": review.second_open,
            "disagreements": review.disputes,
        }

        def is_mine(name: str) -> bool:
            if name not in EXPORTED:
                return True
            share = queues.supervision.mine(queues.named(name), queues.is_senior)
            return share.waiting(project.review.state(run)) > 0

        open_queues = [name for name, count in (counts | unfinished).items() if count]
        may_review = "analyst" in project.governance.roles
        return cls(
            model_only=basis == "model",
            lapsed=unsampled and bool(project.store.latest(SampleDrawn)),
            teachable=run.can_score and not (run.scored.imported or run.model.learned),
            review=review,
            queues=unfinished,
            mine=frozenset(filter(is_mine, open_queues if may_review else ())),
            released=_current_release(project),
            accept=result.accept,
            links=len(result.links.left),
            entities=int(np.count_nonzero(np.bincount(result.entities.labels))),
        )


def _current_release(project: Project) -> Event[Released] | None:
    store, approval = project.store, project.governance.state.approval
    last = store.latest(Released)
    if last is None or approval is None or last.action.approval != approval.id:
        return None
    changes = (store.latest(RunScored), store.latest(Decided), store.latest(Undone))
    return None if any(each and each.sequence > last.sequence for each in changes) else last
