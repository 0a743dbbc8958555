"""Keeps the sidebar's count of pairs to review while the Review screen is not doing so."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from cutline_app.window.pages import Pages

if TYPE_CHECKING:
    from cutline.project import Project


def pairs_left(project: Project, reject: float, accept: float) -> int:
    """Those of the quality sample while it lasts, and then those between the thresholds."""
    from cutline.review.queues import borderline

    if (sample := project.quality.sample()) is not None and sample.left:
        return sample.left
    run = project.quality.run
    return int(borderline(run, reject, accept).open(project.review.state(run)).sum())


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
            project, reject, accept = session.project, session.reject, session.accept
            # Whatever stops the count also stops the screens, which say why.
            session.load(
                self,
                lambda _: pairs_left(project, reject, accept),
                self._show,
                on_error=lambda _: None,
            )

    def _show(self, left: int) -> None:
        if self._pages.name != "review":
            self._session.set_badge("review", f"{left:,} left" if left else "")
