"""Keeps the window level with the ledger, and says plainly when it cannot be reached or written."""

from PySide6.QtCore import QTimer

from cutline.progress import Progress
from cutline_app import failures
from cutline_app.session import Session
from cutline_app.tasks import Task
from cutline_app.widgets.cards import Banner

POLL_MILLISECONDS = 2000


class Watcher(Banner):
    """Polls for colleagues' events. It is visible only while something is wrong."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("flush", True)
        self.session = session
        self._poll: Task | None = None
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self.poll)
        session.project_changed.connect(self._restart)

    def poll(self) -> None:
        if self.session.tasks.is_awaited(self._poll) or not self.session.has_project:
            return
        store = self.session.project.store

        def catch_up(progress: Progress) -> str | None:
            store.refresh()
            return store.read_only

        self._poll = self.session.load(self, catch_up, self._reached, on_error=self._failed)

    def stop(self) -> None:
        self._timer.stop()

    def _restart(self) -> None:
        self.clear()
        self._timer.start()
        self.poll()

    def _reached(self, read_only: str | None) -> None:
        if read_only:
            self.set(read_only, lead="Read-only.", action="Unlock…", on_click=self._unlock)
        else:
            self.clear()
        self.session.sync()

    def _unlock(self) -> None:
        from cutline_app.screens.audit.actions import unlock

        unlock(self.session, self, self.poll)

    def _failed(self, error: BaseException) -> None:
        self.set(failures.describe(error), "error", lead="This window is not up to date.")
