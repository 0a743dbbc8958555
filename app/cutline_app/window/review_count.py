"""Keeps the sidebar's counts of work left on Review and Search, while those are not shown."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from cutline_app.window.pages import Pages

if TYPE_CHECKING:
    from cutline.project import Project
    from cutline.thresholds import Thresholds


def work_left(project: Project, thresholds: Thresholds) -> dict[str, int]:
    """By screen."""
    search = project.quality.search()
    records = 0 if search is None else len(search.picks) - search.done
    return {"review": _pairs_left(project, thresholds), "search": records}


def _pairs_left(project: Project, thresholds: Thresholds) -> int:
    """Those of the quality sample while it lasts, and then those between the thresholds."""
    from cutline.review.queues import borderline

    if (sample := project.quality.sample()) is not None and sample.left:
        return sample.left
    run = project.quality.run
    return borderline(run, thresholds).waiting(project.review.state(run))


class ReviewCount(QTimer):
    """Waits for a pause, so that dragging a threshold costs nothing here."""

    def __init__(self, pages: Pages) -> None:
        super().__init__(pages, singleShot=True, interval=400)
        self._pages, self._session = pages, pages.session
        self.timeout.connect(self._count)
        self._session.changed.connect(self.start)
        self._session.navigated.connect(lambda: self.start())
        self._session.thresholds_changed.connect(self.start)

    def _count(self) -> None:
        session = self._session
        if session.run is not None and self._pages.name != "review":
            project, thresholds = session.project, session.thresholds
            # Whatever stops the count also stops the screens, which say why.
            session.load(
                self,
                lambda _: work_left(project, thresholds),
                self._show,
                on_error=lambda _: None,
            )

    def _show(self, counts: dict[str, int]) -> None:
        for screen, left in counts.items():
            if self._pages.name != screen:
                self._session.set_badge(screen, f"{left:,} left" if left else "")
