"""Keeps the sidebar's count of pairs to review while the Review screen is not doing so."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from cutline_app.window.pages import Pages

if TYPE_CHECKING:
    from cutline.project import Project
    from cutline.thresholds import Thresholds


def pairs_left(project: Project, thresholds: Thresholds) -> int:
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
        self._session.thresholds_changed.connect(self.start)

    def _count(self) -> None:
        session = self._session
        if session.run is not None and self._pages.name != "review":
            project, thresholds = session.project, session.thresholds
            # Whatever stops the count also stops the screens, which say why.
            session.load(
                self,
                lambda _: pairs_left(project, thresholds),
                self._show,
                on_error=lambda _: None,
            )

    def _show(self, left: int) -> None:
        if self._pages.name != "review":
            self._session.set_badge("review", f"{left:,} left" if left else "")
