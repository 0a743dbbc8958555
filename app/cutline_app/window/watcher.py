"""Keeps the window level with the ledger, and says plainly when it cannot be reached or written."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from cutline.progress import Progress
from cutline_app import failures
from cutline_app.formatting import plural
from cutline_app.session import Session
from cutline_app.tasks import Task
from cutline_app.widgets.cards import Banner

if TYPE_CHECKING:
    from cutline.governance.joining import JoinRequest
    from cutline.store.faults import Fault

    Found = tuple[str | None, list[Fault], list[JoinRequest]]

POLL_MILLISECONDS = 2000


class Watcher(Banner):
    """Polls for colleagues' events. It is visible only while something stands in the way."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("flush", True)
        self.session = session
        self._poll: Task | None = None
        self._requests: list[JoinRequest] = []
        self._read_only = False
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self.poll)
        session.project_changed.connect(self._restart)

    def poll(self) -> None:
        if self.session.tasks.is_awaited(self._poll) or not self.session.has_project:
            return
        governance, store = self.session.project.governance, self.session.project.store

        def catch_up(progress: Progress) -> Found:
            from cutline.governance.joining import Joining
            from cutline.store.faults import faults

            store.refresh()
            concerned = "owner" in governance.roles or not governance.roles
            requests = Joining(governance).requests() if concerned else []
            return store.read_only, faults(store), requests

        self._poll = self.session.load(self, catch_up, self._reached, on_error=self._failed)

    def stop(self) -> None:
        self._timer.stop()

    def _restart(self) -> None:
        self.clear()
        self._timer.start()
        self.poll()

    def _reached(self, found: Found) -> None:
        read_only, faults, requests = found
        if read_only:
            action = "" if self.session.project.store.ledger.shared else "Unlock…"
            self.set(read_only, lead="Read-only.", action=action, on_click=self._unlock)
        elif faults:
            action = "Mend…" if faults[0].apply else ""
            self.set(faults[0].text, action=action, on_click=lambda: self._mend(faults[0]))
        else:
            self._show_joining(requests)
        before, self._requests = self._requests, requests
        new = [request.name for request in requests if request not in before]
        if new and self.session.project.governance.roles:
            self.session.notified.emit(f"Asking to join: {', '.join(new)}. See Overview.", "info")
        locked, self._read_only = self._read_only, bool(read_only)
        if requests != before or locked != self._read_only:
            self.session.changed.emit()
        self.session.sync()

    def _show_joining(self, requests: list[JoinRequest]) -> None:
        governance = self.session.project.governance
        owners, me = governance.state.people.owners(), governance.identity.public_key
        if governance.roles:
            self.clear()
        elif mine := next((request for request in requests if request.key == me), None):
            text = f"Give it to {owners}, who can then let you join."
            self.set(text, "info", lead=f"Your code is {mine.code}.")
        else:
            text, lead = f"{owners} can give you one.", "You have no role in this project."
            self.set(text, "info", lead=lead, action="Ask to join…", on_click=self._ask_to_join)

    def _ask_to_join(self) -> None:
        from cutline_app.screens.signoff.joining import AskToJoinDialog

        dialog = AskToJoinDialog(self, self.session)
        dialog.accepted.connect(self.poll)
        dialog.open()

    def _unlock(self) -> None:
        from cutline_app.screens.audit.actions import unlock

        unlock(self, self.session.project.folder, self.poll)

    def _mend(self, fault: Fault) -> None:
        from cutline_app.screens.audit.actions import mend

        mend(self.session, self, fault, self.poll)

    def _reopen(self) -> None:
        from cutline_app.screens.audit.actions import reopen

        project = self.session.project
        self.session.set_project(None)
        reopen(self.session, self, project.folder, project.governance.identity)

    def _failed(self, error: BaseException) -> None:
        from cutline.store.folder import Replaced

        text = failures.describe(error)
        if waiting := len(self.session.project.store.outbox):
            text += f" This computer keeps {plural(waiting, 'answer')} until then."
        action = "Open again" if isinstance(error, Replaced) else ""
        lead = "This window is not up to date."
        self.set(text, "error", lead=lead, action=action, on_click=self._reopen)
