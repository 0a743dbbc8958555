"""The guidance, and the dialogs in which a lead writes it, sets known answers and assigns work."""

from pathlib import Path

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from cutline.errors import InputError
from cutline.progress import Progress
from cutline.queues import EXPORTED, Queues
from cutline.releases.export import Options
from cutline.supervision.events import KnownAnswersSet
from cutline.supervision.supervision import ASSIGNABLE
from cutline_app import formatting
from cutline_app.session import Session
from cutline_app.widgets.controls import Choice, count_box, text_box
from cutline_app.widgets.dialogs import FormDialog, choose_folder


def leads(session: Session) -> bool:
    project = session.project
    return Queues(project.governance, project.review, project.quality).is_senior


class GuidanceDialog(FormDialog):
    """A lead can edit it. Everyone can read every version."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        self._session, self._may_edit = session, leads(session)
        intro = "It is kept in the audit log, so quote no real record." if self._may_edit else ""
        ok = "Save a new version" if self._may_edit else "Close"
        super().__init__(parent, "Guidance for reviewers", intro, ok)
        store, self._versions = session.project.store, session.project.supervision.guidance()
        titles = {
            f"Version {n + 1}, by {store.name_of(e.actor)} on {formatting.date(e.time)}": n
            for n, e in reversed(list(enumerate(self._versions)))
        }
        self.version = Choice("Version", titles)
        if titles:
            self.add("Version", self.version).activated.connect(self._show)
        self.text = self.add("Guidance", self._box("Nobody has written any yet.", 260))
        self.reasons = self.add(
            "Reason codes",
            self._box("None", 110),
            "One on each line. In Review, the keys 1 to 9 put them in the comment.",
        )
        self.cancel.setVisible(self._may_edit)
        self.setMinimumWidth(720)
        self._show()

    def submit(self) -> None:
        text, reasons = self.text.toPlainText(), self.reasons.toPlainText().splitlines()
        latest = [(e.action.text, list(e.action.reasons)) for e in self._versions[-1:]]
        if self._may_edit and [(text, reasons)] != (latest or [("", [])]):
            self._session.project.supervision.set_guidance(text, reasons)
            self._session.sync()

    def _box(self, empty: str, height: int) -> QPlainTextEdit:
        box = QPlainTextEdit(readOnly=not self._may_edit, placeholderText=empty)
        box.setTabChangesFocus(True)
        box.setFixedHeight(height)
        return box

    def _show(self) -> None:
        if self._versions:
            guidance = self._versions[self.version.value].action
            self.text.setPlainText(guidance.text)
            self.reasons.setPlainText("\n".join(guidance.reasons))


class KnownAnswersDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        intro = (
            "They are taken from your own latest verdicts, and your comment on a pair is its "
            "feedback. Answers to them reach no result and no estimate."
        )
        super().__init__(parent, "Practice and known answers", intro, "Set them")
        self._session = session
        practice, checks, every = 10, 20, 20
        if now := session.project.store.latest(KnownAnswersSet):
            practice = sum(pair.practice for pair in now.action.pairs)
            checks, every = len(now.action.pairs) - practice, now.action.every
        self.practice = self.add("Practice", count_box("", practice, 0, 500, suffix=" pairs"))
        self.checks = self.add(
            "Known answers",
            count_box("", checks, 0, 500, suffix=" pairs"),
            "They are mixed into the queues, unmarked. Approvers see each reviewer's score.",
        )
        self.every = self.add("One in every", count_box("", every, 1, 1000, suffix=" questions"))

    def submit(self) -> None:
        sizes = self.practice.value(), self.checks.value(), self.every.value()
        self._session.project.supervision.set_known_answers(*sizes)
        self._session.sync()


class AssignDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        intro = "The queue is divided in these shares. With none, it is open to all."
        super().__init__(parent, "Assign a queue", intro, "Assign")
        self._session, self._supervision = session, session.project.supervision
        titles = {EXPORTED[name].title: name for name in ASSIGNABLE}
        self.queue = self.add("Queue to assign", Choice("", titles))
        self.queue.activated.connect(self._show)
        self.shares = {
            name: self.add(name, count_box("", 0, 0, 1000))
            for name in self._supervision.analysts().values()
        }
        self.outside = self.add(
            "Outside reviewers",
            text_box("", placeholder="Names, with commas between them"),
            "Each has one share, as a sheet. Write the sheets from the team's page.",
        )
        self._show()

    def submit(self) -> None:
        people = {name: box.value() for name, box in self.shares.items() if box.value()}
        outside = dict.fromkeys(filter(None, map(str.strip, self.outside.text().split(","))), 1)
        self._supervision.assign(self.queue.value, people, outside)
        self._session.sync()

    def _show(self) -> None:
        event = self._supervision.assignments().get(self.queue.value)
        shares = event.action.shares if event else ()
        for name, box in self.shares.items():
            box.setValue(sum(share.parts for share in shares if share.key and share.name == name))
        self.outside.setText(", ".join(share.name for share in shares if not share.key))


def write_sheets(parent: QWidget, session: Session) -> None:
    """One workbook for each share of an outside reviewer."""
    project, thresholds = session.project, session.thresholds
    wanted = [
        (queue, share.name)
        for queue, event in project.supervision.assignments().items()
        for share in event.action.shares
        if not share.key
    ]
    if not wanted:
        raise InputError("No share is assigned to an outside reviewer. Assign one first.")

    def write(folder: Path, progress: Progress) -> None:
        for queue, name in wanted:
            plain = "".join(letter if letter.isalnum() else "-" for letter in name)
            options = Options(queue=queue, reviewer=name, thresholds=thresholds)
            project.exports.write("queue", folder / f"{queue}-{plain}.xlsx", options, progress)

    if folder := choose_folder(parent, "Choose a folder for the sheets"):
        done = f"Wrote {formatting.plural(len(wanted), 'sheet')} to {folder}."
        session.run_task(lambda p: write(folder, p), lambda _: session.notify(done), "Writing")
