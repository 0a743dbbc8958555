"""Verifying an exported log or a backup, or the project against an earlier copy."""

from functools import partial

from PySide6.QtWidgets import QWidget

from cutline.errors import InputError
from cutline.governance.verification import origin, verify
from cutline.store.chain import Head
from cutline.store.verify import Verified
from cutline_app import failures
from cutline_app.screens.audit.questions import Question
from cutline_app.screens.imports.file_box import FileBox
from cutline_app.session import Session
from cutline_app.widgets.cards import Banner
from cutline_app.widgets.controls import text_box
from cutline_app.widgets.layouts import STRETCH, add


def show_verified(banner: Banner, verified: Verified) -> None:
    text = f"{origin(verified)}\nThe head is {verified.head}"
    banner.set(text, "success", lead=verified.sentence())


class VerifyDialog(Question):
    """It needs no open project, and stays open with its answer."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        intro = (
            "A log cannot show by itself that its end was cut or that all of it was rewritten. "
            "An earlier export can, and so can the head on a certificate or manifest."
        )
        super().__init__(parent, "Verify a copy", intro, "Verify")
        self.resize(720, 390)
        self._session = session
        copies, logs = "Logs and backups (*.jsonl *.zip)", "Audit logs (*.jsonl)"
        blank = "This project" if session.has_project else "No file yet"
        self.target = self.add("Verify", FileBox("a log or backup", copies, blank))
        self.against = self.add("Against", FileBox("an earlier log", logs, "No earlier log"))
        self.head = self.add("Against a head", text_box("", placeholder="number:hash (optional)"))
        self._verdict = Banner()
        add(self.answer, self._verdict, STRETCH)
        self.ok.on_click = self._verify

    def _verify(self) -> None:
        session, head = self._session, self.head.text().strip()
        against = self.against.path
        try:
            if self.target.path is None and not session.has_project:
                raise InputError("Choose an exported log or a backup to verify.")
            target = self.target.path or session.project.folder
            heads = [Head.parse(head)] if head else []
        except InputError as error:
            self._failed(error)
            return
        self._verdict.set("Verifying…", "info")
        session.load(
            self,
            lambda progress: verify(target, against, heads, progress=progress),
            partial(show_verified, self._verdict),
            on_error=self._failed,
        )

    def _failed(self, error: BaseException) -> None:
        self._verdict.set(failures.describe(error), "error")
