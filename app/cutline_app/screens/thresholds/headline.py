"""The figures of the result that the thresholds would release, and the tiles that show them."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cutline.project import Project
from cutline.quality.assessment import Estimate, ResultQuality
from cutline.quality.review_quality import ReviewQuality
from cutline.thresholds import Thresholds
from cutline_app import formatting
from cutline_app.screens.thresholds.snapshot import Snapshot
from cutline_app.session import Session
from cutline_app.widgets.cards import StatTile
from cutline_app.widgets.layouts import row


@dataclass(frozen=True)
class Headline:
    """After decisions and grouping, as Sign-off will show it but for any sealed verdicts."""

    links: int
    change: tuple[int, int] | None
    """The links gained and lost against what is in force."""
    quality: ResultQuality
    review: ReviewQuality
    notes: list[str]

    @classmethod
    def of(cls, project: Project, accept: float) -> "Headline":
        preview = project.signoff.preview(accept).visible
        moved = None if preview.old is None else preview.changes
        change = None if moved is None else (len(moved.gained), len(moved.lost))
        links, notes = len(preview.new.links.left), project.review.sealed(preview.run).notes
        return cls(links, change, preview.released, preview.review_quality, notes)


class HeadlineTiles(QWidget):
    """Forming entities takes a while, so a drag is followed as fast as that allows."""

    arrived = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.headline: Headline | None = None
        self._wanted: tuple[Snapshot, float] | None = None
        self._working = False
        self.links, self.to_review = StatTile("Links in the result"), StatTile("To review")
        self.precision, self.recall = StatTile("Precision"), StatTile("Recall among kept pairs")
        self.overall, self.entities = (
            StatTile("Overall recall"),
            StatTile("Entities wrongly merged"),
        )
        self._of_result = (self.links, self.precision, self.recall, self.overall, self.entities)
        row(self.links, self.to_review, *self._of_result[1:], parent=self)

    def follow(self, snapshot: Snapshot, thresholds: Thresholds) -> None:
        first, last = map(snapshot.figures.row_of, (thresholds.reject, thresholds.accept))
        band, left = last - first, snapshot.to_review(thresholds)
        work = f"about {snapshot.time_for(left)}"
        if left < band:
            work = f"of {band:,} " + (f"· {snapshot.time_for(left)}" if left else "in the band")
        self.to_review.set(formatting.count(left), work if band else "no band is set")
        if self._wanted != (snapshot, thresholds.accept):
            self._wanted = (snapshot, thresholds.accept)
            self._set_current(False)
            self._work()

    def _work(self) -> None:
        if self._working or (wanted := self._wanted) is None:
            return
        self._working, project = True, self._session.project

        def done(headline: Headline) -> None:
            self._working, self.headline = False, headline
            self._show(headline)
            self._set_current(wanted == self._wanted)
            if wanted != self._wanted:
                self._work()
            self.arrived.emit()

        def failed(error: BaseException) -> None:
            self._working, self._wanted = False, None
            self._session.show_error(error)

        self._session.load(self, lambda _: Headline.of(project, wanted[1]), done, on_error=failed)

    def _set_current(self, current: bool) -> None:
        for tile in self._of_result:
            tile.value.setEnabled(current)

    def _show(self, headline: Headline) -> None:
        found, against = (
            headline.quality,
            f"in {formatting.plural(headline.quality.entities, 'entity', 'entities')}",
        )
        if headline.change is not None:
            gained, lost = headline.change
            against = f"+{gained:,} / −{lost:,} if approved" if gained or lost else "as in force"
        self.links.set(formatting.count(headline.links), against)
        source = {"truth": "from the truth", "sample": "from the sample"}.get(
            found.basis, "only the model’s claim"
        )

        def detail(rate: Estimate, otherwise: str) -> str:
            return rate.interval() or otherwise

        self.precision.set(found.precision.text(), detail(found.precision, source))
        self.recall.set(found.recall.text(), detail(found.recall, source))
        overall = found.recall_overall
        if overall.low is None:
            self.overall.set(f"({overall.text()})", "a guess, not measured")
        else:
            self.overall.set(overall.text(), detail(overall, "measured in full"))
        split = found.split.text() if found.split.low is not None else f"({found.split.text()})"
        merged = found.merged.text()
        merged = f"({merged})" if found.merged.low is None else merged
        self.entities.set(merged, f"wrongly split {split}")
