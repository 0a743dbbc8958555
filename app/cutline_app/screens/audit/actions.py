"""Backing up, restoring, sharing, mending and unlocking a project, from any menu or screen."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from cutline.governance import restoring
from cutline.governance.identity import Identity
from cutline.governance.rules import Rules
from cutline.progress import Progress
from cutline.project import Project
from cutline.store import backup, clock, lease
from cutline.store import share as sharing
from cutline.store.faults import Fault
from cutline.store.ledger import LoginNeeded
from cutline.store.memory import Unfamiliar
from cutline.store.settings import Settings
from cutline.store.verify import Verified, verify_folder
from cutline_app.session import Session
from cutline_app.widgets.controls import Choice, text_box
from cutline_app.widgets.dialogs import (
    FormDialog,
    choose_file,
    choose_folder,
    choose_save_path,
    confirm,
)

BACKUPS = "Backups (*.zip)"


def back_up(session: Session, parent: QWidget) -> None:
    store = session.project.store
    name = f"{store.folder.name}-{clock.now():%Y-%m-%d}.zip"
    if path := choose_save_path(parent, "Back up the project", name, BACKUPS):
        session.run_task(
            lambda progress: backup.back_up(store, path, overwrite=True, progress=progress),
            lambda verified: session.notify(f"Wrote {path.name}. {verified.sentence()}"),
            "Backing up",
        )


def restore_backup(session: Session, parent: QWidget) -> None:
    file = choose_file(parent, "Choose a backup", BACKUPS)
    place = file and choose_folder(parent, "Choose where the restored project goes")
    if file is None or place is None:
        return
    folder = place / file.stem if place.is_dir() and any(place.iterdir()) else place

    def done(verified: Verified) -> None:
        said = f"The backup verified, and is restored in {folder}. {verified.warning}".rstrip()
        session.notified.emit(said, "warning" if verified.warning else "success")
        reopen(session, parent, folder)

    session.run_task(partial(restoring.restore, file, folder), done, "Restoring")


def _add_password(form: FormDialog) -> tuple[QLineEdit, QCheckBox]:
    password = form.add("Password", QLineEdit(echoMode=QLineEdit.EchoMode.Password))
    return password, form.add("Remember", QCheckBox("Keep the password in this computer’s keyring"))


class ShareDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        intro = (
            "Colleagues can then review, propose and approve at the same time. The folder, with "
            "the records in it, opens to a group, so it must be on a drive that they can reach."
        )
        super().__init__(parent, "Share with a team", intro, "Share")
        self._session = session
        ways = {"This folder (no server needed)": False, "A PostgreSQL database": True}
        self._way = self.add("Work through", Choice("Work through", ways))
        hint = r"Such as OFFICE\linkage" if sys.platform == "win32" else "The one that it has now"
        self._group = self.add("Folder’s group", text_box("", placeholder=hint))
        self._address = self.add(
            "Database", text_box("", placeholder="postgresql://user@host:5432/name")
        )
        self._password, self._remember = _add_password(self)
        self._role = self.add(
            "Database role", text_box("", placeholder="For colleagues with logins of their own")
        )
        self._way.currentIndexChanged.connect(self._show_way)
        self._show_way()

    def submit(self) -> None:
        team = sharing.Team(group=self._group.text().strip() or None)
        if self._way.value:
            team = replace(
                team,
                address=self._address.text(),
                role=self._role.text().strip() or None,
                password=self._password.text() or None,
                remember=self._remember.isChecked(),
            )
        work = partial(sharing.share, self._session.project.store, team)
        self.run_task(self._session, work, self._session.notify, "Sharing")

    def _show_way(self) -> None:
        for field in (self._address, self._password, self._remember, self._role):
            self.form.setRowVisible(field, bool(self._way.value))
        self.form.activate()
        self.resize(self.sizeHint())


def share(session: Session, parent: QWidget) -> None:
    store = session.project.store
    if store.settings.database:
        intro = (
            f"Colleagues open {store.folder}, log in and ask to join. The ledger is at "
            f"{store.settings.database}."
        )
        form = FormDialog(parent, "Already shared", intro, "Forget my login").warn()
        form.cancel.setText("Close")
        form.ask(partial(sharing.log_out, store.folder))
    elif store.settings.in_folder:
        session.notify(f"Already shared. Colleagues open {store.folder} and ask to join.")
    else:
        ShareDialog(parent, session).open()


def unlock(parent: QWidget, folder: Path, then: Callable[[], object], cause: str = "") -> None:
    text = (
        f"{cause} Unlock only if the program on the other computer crashed. If it is still "
        "running, it becomes read-only, but a write that it has under way could damage the ledger."
    )
    confirm(
        parent,
        "Unlock the project?",
        text.strip(),
        "Unlock",
        lambda: (lease.unlock(folder), then()),
    )


def mend(session: Session, parent: QWidget, fault: Fault, then: Callable[[], object]) -> None:
    form = FormDialog(parent, "Mend the project?", f"{fault.text}\n\n{fault.remedy}", "Mend")
    reason = form.add("Reason", text_box("", placeholder="It goes in the audit log"))

    def submit() -> None:
        why = reason.text()
        form.run_task(session, lambda _: fault.mend(why), lambda _: then(), "Mending")

    form.ask(submit)


def reopen(
    session: Session, parent: QWidget, folder: Path, identity: Identity | None = None
) -> None:
    def failed(error: BaseException) -> None:
        if not open_failed(session, parent, folder, error):
            session.show_error(error)

    session.run_task(
        lambda _: Project.open(folder, identity), session.set_project, "Opening", failed
    )


def open_failed(session: Session, parent: QWidget, folder: Path, error: BaseException) -> bool:
    """Offer the remedy for a project that would not open. False if there is none to offer."""
    if isinstance(error, LoginNeeded):
        _offer_login(session, parent, folder)
    elif isinstance(error, Unfamiliar):
        _offer_trust(session, parent, folder, error)
    elif isinstance(error, lease.Held):
        unlock(parent, folder, lambda: reopen(session, parent, folder), "A write is unfinished.")
    return isinstance(error, LoginNeeded | Unfamiliar | lease.Held)


def _offer_login(session: Session, parent: QWidget, folder: Path) -> None:
    intro = f"This project’s ledger is at {Settings.read(folder).database}."
    form = FormDialog(parent, "Log in to the database", intro, "Log in")
    user = form.add("User", text_box("", placeholder="The one in the project’s address"))
    password, remember = _add_password(form)

    def submit() -> None:
        login, keep = (user.text().strip(), password.text()), remember.isChecked()

        def work(progress: Progress) -> tuple[bool, Project]:
            return sharing.log_in(folder, *login, remember=keep), Project.open(folder)

        def done(result: tuple[bool, Project]) -> None:
            kept, project = result
            session.set_project(project)
            if keep and not kept:
                session.notified.emit(sharing.NOT_KEPT, "warning")

        form.run_task(session, work, done, "Logging in")

    form.ask(submit)


def _offer_trust(session: Session, parent: QWidget, folder: Path, error: Unfamiliar) -> None:
    intro = (
        f"{error.cause}\n\nGo on only if you put a backup or another project in this folder "
        "yourself. Otherwise somebody has changed the log: tell the project’s owner."
    )
    form = FormDialog(parent, "This is not the log that you saw here", intro, "Trust this log")
    form.warn().ok.setDefault(False)

    def work(progress: Progress) -> Project:
        verify_folder(folder, Rules, trust=True, progress=progress)
        return Project.open(folder)

    form.ask(lambda: form.run_task(session, work, session.set_project, "Verifying"))
