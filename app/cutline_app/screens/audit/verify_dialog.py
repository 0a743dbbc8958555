"""Verifying an exported log or a backup, or the project against an earlier copy."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from cutline.exchange.verification import verify
from cutline.progress import Progress
from cutline.store.chain import Head
from cutline.store.verify import Verified
from cutline_app.screens.imports.file_box import FileBox
from cutline_app.session import Session
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.dialogs import FormDialog


class VerifyDialog(FormDialog):
    def __init__(
        self, parent: QWidget, session: Session, on_passed: Callable[[Verified], object]
    ) -> None:
        intro = (
            "A log cannot show by itself that its end was cut or that all of it was rewritten. "
            "An earlier export can, and so can the head on a certificate or manifest."
        )
        super().__init__(parent, "Verify a copy", intro, "Verify")
        self._session, self._on_passed = session, on_passed
        copies, logs = "Logs and backups (*.jsonl *.zip)", "Audit logs (*.jsonl)"
        self.target = self.add("Verify", FileBox("a log or backup", copies, "This project"))
        self.against = self.add("Against", FileBox("an earlier log", logs, "No earlier log"))
        self.head = self.add("Against a head", text_box("", placeholder="number:hash (optional)"))

    def submit(self) -> None:
        target, against = self.target.path or self._session.project.folder, self.against.path
        heads = [Head.parse(self.head.text())] if self.head.text().strip() else []

        def work(progress: Progress) -> Verified:
            return verify(target, against, heads, progress=progress)

        self.run_task(self._session, work, self._on_passed, "Verifying")
